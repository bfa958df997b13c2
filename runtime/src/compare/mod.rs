//! Compares tables as multisets of rows, and lays out what differs. It knows nothing of plans.

mod augment;
mod cells;
mod diff;
mod fingerprint;
mod grid;
mod index;
mod keys;
mod matching;
mod order;
mod sweep;
#[cfg(test)]
mod tests;

pub use cells::{Slack, takes_tolerance};
pub use diff::{Diff, Repeated};
pub use grid::{Grid, Label, shorten};
pub use keys::Keys;
pub use matching::Matching;

use crate::columns::{Batch, Field, Reader};

/// Rows, and what their columns are.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub fields: &'a [Field],
    pub batch: &'a Batch,
}

impl<'a> Table<'a> {
    pub fn reader(self, column: usize) -> Reader<'a> {
        Reader::new(&self.batch.columns[column], &self.fields[column].ty)
    }
}

/// A column to compare: where it stands in each table. Its two types have a common type.
#[derive(Clone, Copy, Debug)]
pub struct Compared {
    pub expected: usize,
    pub actual: usize,
    pub slack: Slack,
}

impl Compared {
    /// A column that stands at `position` in both tables, and must be the same key in both.
    pub fn exactly(position: usize) -> Self {
        Self { expected: position, actual: position, slack: Slack::None }
    }
}

/// Two tables, ready to have their rows compared.
pub struct Comparison<'a> {
    columns: Vec<Column<'a>>,
    expected_rows: usize,
    actual_rows: usize,
}

struct Column<'a> {
    expected: Reader<'a>,
    actual: Reader<'a>,
    slack: Slack,
    /// Whether each expected cell is `_`. Empty when none is.
    wildcards: Vec<bool>,
}

impl Column<'_> {
    #[inline]
    fn is_wildcard(&self, row: usize) -> bool {
        !self.wildcards.is_empty() && self.wildcards[row]
    }

    #[inline]
    fn matches(&self, expected: usize, actual: usize) -> bool {
        cells::equal(&self.expected, expected, &self.actual, actual, &self.slack) || self.is_wildcard(expected)
    }
}

impl<'a> Comparison<'a> {
    /// `wildcards` has the row and column, in `expected`, of each cell that matches anything.
    pub fn new(expected: Table<'a>, actual: Table<'a>, compared: &[Compared], wildcards: &[(usize, usize)]) -> Self {
        let mut columns = Vec::with_capacity(compared.len());
        for column in compared {
            let mut marks = Vec::new();
            for &(row, position) in wildcards {
                if position == column.expected {
                    marks.resize(expected.batch.rows, false);
                    marks[row] = true;
                }
            }
            let (expected, actual) = (expected.reader(column.expected), actual.reader(column.actual));
            columns.push(Column { expected, actual, slack: column.slack, wildcards: marks });
        }
        Self { columns, expected_rows: expected.batch.rows, actual_rows: actual.batch.rows }
    }

    /// Whether the expected cell of the `column`th compared column is `_`.
    pub fn is_wildcard(&self, column: usize, row: usize) -> bool {
        self.columns[column].is_wildcard(row)
    }

    /// Whether two rows agree in the `column`th compared column.
    pub fn cells_match(&self, column: usize, expected: usize, actual: usize) -> bool {
        self.columns[column].matches(expected, actual)
    }

    #[inline]
    pub fn rows_match(&self, expected: usize, actual: usize) -> bool {
        for column in &self.columns {
            if !column.matches(expected, actual) {
                return false;
            }
        }
        true
    }
}
