//! A table as it is written.

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use super::{Cell, Declared, File, Generated, Header, any_arguments, duration_nanos};
use crate::errors::{Errors, count};
use crate::tokens::{Cursor, Items, as_group, at_end, inside, is_punct, is_rest, is_word, split};

#[derive(Clone)]
pub enum TableSource {
    /// `[…]`, perhaps `with (…)`.
    Written {
        rows: Group,
        with: Option<Group>,
    },
    /// `rows(…)`
    Rows(Group),
    Generated(Generated),
    File(File),
}

impl TableSource {
    /// `None` if no table starts here.
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        if let [TokenTree::Ident(name), TokenTree::Group(arguments), ..] = cursor.rest
            && name == "rows"
            && arguments.delimiter() == Delimiter::Parenthesis
        {
            cursor.take(2);
            return Some(Self::Rows(arguments.clone()));
        }
        if let Some(file) = File::parse(cursor, errors) {
            return Some(Self::File(file));
        }
        if let Some(columns) = any_arguments(cursor.rest) {
            cursor.take(2);
            return Some(Self::Generated(Generated::parse(columns, cursor)));
        }
        let rows = cursor.group(Delimiter::Bracket)?.clone();
        let with = cursor.word("with").and_then(|with| {
            let values = cursor.group(Delimiter::Parenthesis).cloned();
            if values.is_none() {
                errors.at(with, "`with` takes values in parentheses, as in `with (host = \"a.org\")`");
                cursor.until(at_end);
            }
            values
        });
        Some(Self::Written { rows, with })
    }
}

pub struct Row {
    pub span: Span,
    pub cells: Vec<Cell>,
}

pub struct Written {
    pub span: Span,
    /// `None` for `[]`.
    pub header: Option<Header>,
    /// Only those with a cell for each column.
    pub rows: Vec<Row>,
    /// From `with (…)`.
    pub shared: Vec<(Declared, Cell)>,
    /// The `..` in `with (…)`.
    pub fill: Option<Span>,
    /// Whether the columns are not those that were meant.
    pub is_broken: bool,
    /// Whether it has a mistake, so that rows may be left out.
    pub has_mistake: bool,
}

impl Written {
    pub fn parse(brackets: &Group, with: Option<&Group>, errors: &mut Errors) -> Self {
        let before = errors.count();
        let tuples = tuples(brackets, errors);
        let mut table = Self {
            span: brackets.span(),
            header: None,
            rows: Vec::new(),
            shared: Vec::new(),
            fill: None,
            is_broken: false,
            has_mistake: false,
        };
        match tuples.split_first() {
            None => table.is_broken = errors.count() > before,
            Some((first, _)) if is_data(first) => {
                errors.at(
                    first.span(),
                    "a table starts with its header, such as `(name, age)`: column names, with no quotes",
                );
                table.is_broken = true;
            }
            Some((first, rows)) => {
                let header = Header::parse(first, errors);
                table.is_broken = header.is_broken;
                if !header.is_broken {
                    table.add_rows(&header, rows, errors);
                }
                table.header = Some(header);
            }
        }
        with.into_iter().for_each(|with| table.add_shared(with, errors));
        table.has_mistake = errors.count() > before;
        table
    }

    fn add_rows(&mut self, header: &Header, tuples: &[Group], errors: &mut Errors) {
        let width = header.columns.len();
        let rows: Vec<_> = tuples.iter().filter_map(|tuple| row(tuple, errors)).collect();
        let names = || header.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ");
        if rows.len() > 1 && rows.iter().all(|row| row.cells.len() == rows[0].cells.len() && row.cells.len() != width) {
            let (columns, cells) = (count(width, "column"), count(rows[0].cells.len(), "cell"));
            errors.at(
                header.span,
                format!("this header names {columns}, but every row has {cells}; give each cell a column"),
            );
            self.is_broken = true;
            return;
        }
        for row in rows {
            let (cells, columns) = (row.cells.len(), || count(width, "column"));
            if cells < width {
                let missing = &header.columns[cells].name;
                errors.at(
                    row.span,
                    format!(
                        "this row has {}, but the header has {}; add a cell for `{missing}`\ncolumns: {}",
                        count(cells, "cell"),
                        columns(),
                        names()
                    ),
                );
            } else if cells > width {
                errors.at(
                    row.cells[width].span(),
                    format!(
                        "this row has {}, but the header has {}; remove a cell, or add a column\ncolumns: {}",
                        count(cells, "cell"),
                        columns(),
                        names()
                    ),
                );
            } else {
                self.rows.push(row);
            }
        }
    }

    fn add_shared(&mut self, with: &Group, errors: &mut Errors) {
        for item in split(&inside(with), Items::Declarations) {
            if is_rest(item) {
                self.fill = Some(item[0].span());
                continue;
            }
            if let [name, colon, TokenTree::Literal(_)] = item
                && is_punct(colon, ':')
            {
                errors.at(colon.span(), format!("a value follows `=`: `{name} = {}`", item[2]));
                self.is_broken = true;
                continue;
            }
            let mut cursor = Cursor::new(item, with.span());
            match Declared::parse(&mut cursor, errors) {
                Some(column) if self.columns().any(|earlier| earlier.name == column.name) => {
                    errors.at(column.ident.span(), format!("column `{}` is named twice; remove one", column.name));
                }
                Some(column) if cursor.symbol("=").is_some() && !cursor.is_empty() => {
                    self.shared.push((column, Cell::parse(cursor.rest)));
                }
                Some(column) => {
                    errors.over(item, with.span(), format!("expected `{} = value`", column.name));
                    self.is_broken = true;
                }
                None => self.is_broken = true,
            }
        }
    }

    /// Those of the header, then those of `with (…)`.
    pub fn columns(&self) -> impl Iterator<Item = &Declared> {
        self.header.iter().flat_map(|header| &header.columns).chain(self.shared.iter().map(|(column, _)| column))
    }
}

fn tuples(brackets: &Group, errors: &mut Errors) -> Vec<Group> {
    let tokens = inside(brackets);
    let mut cursor = Cursor::new(&tokens, brackets.span());
    let mut tuples = Vec::new();
    while !cursor.is_empty() {
        let Some(tuple) = cursor.group(Delimiter::Parenthesis) else {
            let stray = cursor.until(|rest| as_group(&rest[0], Delimiter::Parenthesis).is_some());
            let problem = match stray {
                [comma] if is_punct(comma, ',') => "this `,` follows no row; remove it",
                _ => "the header and each row go in parentheses, as in `[(name), (\"a\")]`",
            };
            errors.over(stray, brackets.span(), problem);
            if tuples.is_empty() {
                break;
            }
            continue;
        };
        tuples.push(tuple.clone());
        if !cursor.is_empty() && cursor.symbol(",").is_none() {
            errors.at(tuple.span_close(), "expected `,` after this row");
            cursor.symbol(";");
        }
    }
    tuples
}

/// Whether a table's first tuple is a row, because the header was forgotten.
fn is_data(tuple: &Group) -> bool {
    let tokens = inside(tuple);
    let items = split(&tokens, Items::Expressions);
    !items.is_empty() && items.iter().all(|item| !item.is_empty() && !matches!(Cell::parse(item), Cell::Rust(_)))
}

fn row(tuple: &Group, errors: &mut Errors) -> Option<Row> {
    let tokens = inside(tuple);
    let mut cells = Vec::new();
    for item in split(&tokens, Items::Expressions) {
        if let Some((tokens, problem)) = slip(item) {
            errors.over(tokens, tuple.span(), problem);
            return None;
        }
        cells.push(Cell::parse(item));
    }
    Some(Row { span: tuple.span(), cells })
}

/// What is wrong with a cell, if its tokens alone show that, and where.
fn slip(cell: &[TokenTree]) -> Option<(&[TokenTree], String)> {
    let has_digits = |token: &TokenTree, count: usize| {
        let text = token.to_string();
        text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_word_cell = |token: &TokenTree| ["null", "true", "false", "_"].iter().any(|word| is_word(token, word));
    Some(match cell {
        [] => (cell, "this row has an empty cell; write `null` for a missing value".into()),
        [first, second @ (TokenTree::Literal(_) | TokenTree::Ident(_)), ..]
            if (matches!(first, TokenTree::Literal(_)) || is_word_cell(first)) && !is_word(second, "as") =>
        {
            (&cell[..1], "expected `,` after this cell".into())
        }
        _ if is_rest(cell) => (cell, "`..` goes only in the header; leave it out of the rows".into()),
        [year, first, month, second, day]
            if is_punct(first, '-')
                && is_punct(second, '-')
                && has_digits(year, 4)
                && has_digits(month, 2)
                && has_digits(day, 2) =>
        {
            (cell, format!("this is a subtraction; a date goes in quotes: `\"{year}-{month}-{day}\"`"))
        }
        [TokenTree::Literal(number)] if has_unknown_unit(&number.to_string()) => {
            (cell, format!("`{number}` is no duration; the units are `ns`, `us`, `ms`, `s`, `m`, `h` and `d`"))
        }
        _ => return None,
    })
}

/// Whether a literal is a number and then letters that are neither a unit nor a part of Rust's own numbers.
fn has_unknown_unit(literal: &str) -> bool {
    let unit = literal.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '_');
    unit.len() < literal.len()
        && !unit.is_empty()
        && unit.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !literal.starts_with("0x")
        && !unit.ends_with("size")
        && duration_nanos(&format!("1{unit}")).is_none()
}
