//! Rows laid out for a report: aligned, labelled, marked where they differ, and never too wide.

use crate::columns::print::{count, width};

/// The most characters shown of a cell, and how many of them come before its first difference.
const CELL_CHARS: usize = 48;
const LEAD_CHARS: usize = 16;
/// A cell up to this wide is marked as a whole, and a longer one at its first difference.
const SHORT_CELL: usize = 16;
/// Columns that only give context are shown while the cells fit in this width.
const TABLE_WIDTH: usize = 100;
/// The most columns that are shown because they matter.
const MOST_COLUMNS: usize = 12;

/// What a row is to the reader.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Expected,
    Actual,
    Missing,
    Extra,
    None,
}

impl Label {
    /// The word, and the code of its colour on a terminal.
    fn style(self) -> (&'static str, &'static str) {
        match self {
            Self::Expected => ("expected", "32"),
            Self::Missing => ("missing", "32"),
            Self::Actual => ("actual", "31"),
            Self::Extra => ("extra", "31"),
            Self::None => ("", ""),
        }
    }
}

enum Line {
    Row { label: Label, cells: Vec<String>, note: String },
    Marks(Vec<String>),
    Remark(String),
}

/// A table in a report.
pub struct Grid {
    /// The first is the header.
    lines: Vec<Line>,
    /// The columns that a wide table keeps.
    matters: Vec<bool>,
}

/// At most `most` characters of `text` from the `start`th on, with `…` for what is left out.
fn excerpt(text: &str, start: usize, most: usize) -> String {
    let mut rest = text.chars().skip(start);
    let kept: String = rest.by_ref().take(most).collect();
    format!("{}{kept}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}

/// The first `most` characters of `text`, and `…` if it has more.
pub fn shorten(text: &str, most: usize) -> String {
    excerpt(text, 0, most)
}

impl Grid {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<String> = names.into_iter().map(str::to_owned).collect();
        let mut grid = Self { lines: Vec::new(), matters: vec![false; names.len()] };
        grid.row(Label::None, names, String::new());
        grid
    }

    /// Shows this column however wide the table is.
    pub fn keep(&mut self, column: usize) {
        self.matters[column] = true;
    }

    pub fn row(&mut self, label: Label, cells: Vec<String>, note: String) {
        let cells = cells.iter().map(|cell| shorten(cell, CELL_CHARS)).collect();
        self.lines.push(Line::Row { label, cells, note });
    }

    /// An expected and an actual row, each with its note, and marks under the columns for which `differs` holds.
    pub fn pair(&mut self, rows: [(Vec<String>, String); 2], differs: &dyn Fn(usize) -> bool) {
        let [(mut expected, expected_note), (mut actual, actual_note)] = rows;
        let mut marks = vec![String::new(); expected.len()];
        for (column, (ours, theirs)) in expected.iter_mut().zip(&mut actual).enumerate() {
            let shared = |a: &str, b: &str| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
            let first = if differs(column) { shared(ours, theirs) } else { 0 };
            let is_long = ours.chars().count().max(theirs.chars().count()) > CELL_CHARS;
            let start = if is_long && first > CELL_CHARS - LEAD_CHARS { first - LEAD_CHARS } else { 0 };
            (*ours, *theirs) = (excerpt(ours, start, CELL_CHARS), excerpt(theirs, start, CELL_CHARS));
            if differs(column) {
                self.keep(column);
                let before: String = theirs.chars().take(shared(ours, theirs)).collect();
                let is_short = width(ours).max(width(theirs)) <= SHORT_CELL;
                marks[column] = if is_short { "^".repeat(width(theirs)) } else { " ".repeat(width(&before)) + "^" };
            }
        }
        self.lines.push(Line::Row { label: Label::Expected, cells: expected, note: expected_note });
        self.lines.push(Line::Row { label: Label::Actual, cells: actual, note: actual_note });
        self.lines.push(Line::Marks(marks));
    }

    /// A line of text under the cells.
    pub fn remark(&mut self, text: String) {
        self.lines.push(Line::Remark(text));
    }

    /// The position and width of each column that there is room for.
    fn shown_columns(&self) -> Vec<(usize, usize)> {
        let widest = |column: usize| {
            let cells = self.lines.iter().filter_map(|line| match line {
                Line::Row { cells, .. } | Line::Marks(cells) => Some(width(&cells[column])),
                Line::Remark(_) => None,
            });
            (column, cells.max().unwrap_or(0))
        };
        let (mut shown, context): (Vec<_>, Vec<_>) =
            (0..self.matters.len()).map(widest).partition(|&(column, _)| self.matters[column]);
        shown.truncate(MOST_COLUMNS);
        let mut used: usize = shown.iter().map(|(_, wide)| wide + 2).sum();
        shown.extend(context.into_iter().take_while(|(_, wide)| {
            used += wide + 2;
            used <= TABLE_WIDTH
        }));
        shown.sort_unstable();
        shown
    }

    pub fn render(&self, in_colour: bool) -> String {
        let columns = self.shown_columns();
        let is_labelled =
            self.lines.iter().any(|line| matches!(line, Line::Row { label, .. } if *label != Label::None));
        let margin = if is_labelled { "expected  ".len() } else { 0 };
        let aligned = |cells: &[String]| -> String {
            let padded = |&(at, wide): &(usize, usize)| cells[at].clone() + &" ".repeat(wide + 2 - width(&cells[at]));
            columns.iter().map(padded).collect()
        };
        let paint = |text: String, colour: &str| {
            if in_colour && !colour.is_empty() { format!("\x1b[{colour}m{text}\x1b[0m") } else { text }
        };
        let text = |line: &Line| match line {
            Line::Row { label, cells, note } => {
                let (word, colour) = label.style();
                format!("{}  {note}", paint(format!("{word:margin$}{}", aligned(cells)), colour))
            }
            Line::Marks(marks) => paint(format!("{:margin$}{}", "", aligned(marks).trim_end()), "1;31"),
            Line::Remark(remark) => format!("{:margin$}{remark}", ""),
        };
        let left_out = self.matters.len() - columns.len();
        let footer = (left_out > 0).then(|| Line::Remark(format!("({} not shown)", count(left_out, "column"))));
        let lines: Vec<_> =
            self.lines.iter().chain(&footer).map(|line| format!("  {}", text(line).trim_end())).collect();
        lines.join("\n")
    }
}
