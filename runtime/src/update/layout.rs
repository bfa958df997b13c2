//! Writes a table anew, with all that can stay of the old text.

use super::table::{Table, Tuple};
use crate::columns::print::{tuples, width};

/// A table that was on one line stays there if it ends by this column.
const LINE_WIDTH: usize = 120;

/// A row of the new table.
#[derive(Clone, Debug)]
pub struct Row {
    /// The row of the old table that it was.
    pub old: Option<usize>,
    /// `None` keeps the old row's cell.
    pub cells: Vec<Option<String>>,
}

/// A tuple of the new table.
#[derive(Default)]
struct Line<'a> {
    above: Vec<&'a str>,
    cells: Vec<String>,
    /// The whole tuple, if it has comments or line breaks in it and so is not aligned.
    verbatim: Option<String>,
    beside: &'a [&'a str],
}

/// The text from `[` to `]`. `header` serves if the table has none.
pub fn rewrite(table: &Table<'_>, header: &[String], rows: &[Row]) -> String {
    let mut lines = vec![match table.tuples.first() {
        Some(old) => Line::kept(table.text, old, &[]),
        None => Line { cells: header.to_vec(), ..Line::default() },
    }];
    let mut line_of = vec![None; table.rows().len()];
    for Row { old, cells } in rows {
        lines.push(match *old {
            Some(old) => {
                line_of[old] = Some(lines.len());
                Line::kept(table.text, &table.rows()[old], cells)
            }
            None => Line { cells: cells.iter().flatten().cloned().collect(), ..Line::default() },
        });
    }
    // The comments of a row that goes stay where it was.
    let mut left_behind = Vec::new();
    for (old, line) in table.rows().iter().zip(line_of) {
        if let Some(line) = line {
            lines[line].above.splice(..0, left_behind.drain(..));
        } else {
            let inside = old.inside.iter().map(|comment| &table.text[comment.clone()]);
            left_behind.extend(old.above.iter().copied().chain(inside).chain(old.beside.iter().copied()));
        }
    }
    left_behind.extend(&table.closing);
    on_one_line(table, &lines, &left_behind).unwrap_or_else(|| on_many_lines(table, &lines, &left_behind))
}

impl<'a> Line<'a> {
    fn kept(text: &'a str, old: &'a Tuple<'a>, changes: &[Option<String>]) -> Self {
        let mut line = Self { above: old.above.clone(), beside: &old.beside, ..Self::default() };
        let (mut whole, mut end) = (String::new(), old.range.start);
        for (column, range) in old.cells.iter().enumerate() {
            let change = changes.get(column).and_then(Option::as_deref);
            if change.is_some() {
                let within = old.inside.iter().filter(|comment| range.contains(&comment.start));
                line.above.extend(within.map(|comment| &text[comment.clone()]));
            }
            let cell = change.unwrap_or(&text[range.clone()]);
            whole.extend([&text[end..range.start], cell]);
            end = range.end;
            line.cells.push(cell.into());
        }
        whole += &text[end..old.range.end];
        line.verbatim = (!old.inside.is_empty() || whole.contains('\n')).then_some(whole);
        line
    }
}

/// What stands before `at` on its line.
fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default()
}

fn on_one_line(table: &Table<'_>, lines: &[Line<'_>], closing: &[&str]) -> Option<String> {
    if table.tuples.is_empty() || table.text[table.range.clone()].contains('\n') {
        return None;
    }
    // Only block comments can have been on that line, so code may follow them.
    let tuple = |line: &Line<'_>| {
        let tuple = line.verbatim.clone().unwrap_or_else(|| format!("({})", line.cells.join(", ")));
        [&line.above[..], &[&tuple], line.beside].concat().join(" ")
    };
    let tuples = lines.iter().map(tuple).collect::<Vec<_>>().join(", ");
    let text = format!("[{}]", [&table.opening[..], &[&tuples], closing].concat().join(" "));
    (width(line_before(table.text, table.range.start)) + width(&text) < LINE_WIDTH).then_some(text)
}

fn on_many_lines(table: &Table<'_>, lines: &[Line<'_>], closing: &[&str]) -> String {
    let Table { text, range, .. } = table;
    let indent_of = |at: usize| Some(line_before(text, at)).filter(|before| before.trim().is_empty());
    let first_line = line_before(text, range.start);
    let outer = indent_of(range.end - 1).unwrap_or(&first_line[..first_line.len() - first_line.trim_start().len()]);
    let inner = match table.tuples.iter().find_map(|tuple| indent_of(tuple.range.start)) {
        Some(indent) => indent.into(),
        None => format!("{outer}{}", if outer.contains('\t') { "\t" } else { "    " }),
    };
    let nearest_break = text[range.start..].find('\n').map(|at| range.start + at).or_else(|| text.rfind('\n'));
    let line_end = if nearest_break.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" };

    let cells: Vec<_> = lines.iter().filter(|line| line.verbatim.is_none()).map(|line| line.cells.clone()).collect();
    let mut aligned = tuples(&cells).into_iter();
    let indented = |line: &&str| if line.is_empty() { String::new() } else { format!("{inner}{line}") };
    let mut written = vec![[&["["], &table.opening[..]].concat().join(" ")];
    for line in lines {
        let tuple = line.verbatim.as_ref().map(|tuple| format!("{tuple},")).or_else(|| aligned.next());
        written.extend(line.above.iter().map(indented));
        written.push(indented(&&*[&[&*tuple.unwrap_or_default()], line.beside].concat().join(" ")));
    }
    written.extend(closing.iter().map(indented));
    written.push(format!("{outer}]"));
    written.dedup_by(|line, above| line.is_empty() && above.is_empty());
    written.join(line_end)
}
