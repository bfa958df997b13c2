//! Compares tables as multisets of rows, and lays out what differs. It knows nothing of plans.

mod augment;
mod cells;
mod diff;
mod fingerprint;
mod grid;
mod halving;
mod index;
mod keys;
mod matching;
mod order;
mod sieve;
mod sweep;
#[cfg(test)]
mod tests;

pub use cells::{Slack, takes_tolerance};
pub use diff::{Diff, Repeated};
pub use grid::{Grid, Label, shorten};
pub use keys::Keys;
pub use matching::{FEW_ROWS, Matching};

use std::ops::Range;

use self::matching::NOBODY;
use self::sweep::both;
use crate::columns::{Batch, Field, Reader, Values};

/// The longest text that Arrow keeps inside its view.
const INLINE_BYTES: u32 = 12;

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

    /// Whether the cells can be compared as they are stored.
    fn is_plain(&self) -> bool {
        self.expected.nulls.is_none() && self.actual.nulls.is_none() && self.expected.ty.kind == self.actual.ty.kind
    }

    /// Knows the commonest equal cells of a plain column without a call. `false` proves nothing.
    #[inline]
    fn is_same(&self, i: usize, j: usize) -> bool {
        match (&self.expected.values, &self.actual.values) {
            (Values::I64(a), Values::I64(b)) => a[i] == b[j],
            (Values::F64(a), Values::F64(b)) => a[i] == b[j],
            (Values::Text(a), Values::Text(b)) => a.views()[i] == b.views()[j] && a.views()[i] as u32 <= INLINE_BYTES,
            _ => false,
        }
    }

    /// Whether each of `rows` matches the actual row in its place, or that many before `last`.
    fn is_aligned(&self, mut rows: Range<usize>, last: Option<usize>) -> bool {
        let is_plain = self.is_plain();
        rows.all(|i| {
            let j = last.map_or(i, |last| last - i);
            (is_plain && self.is_same(i, j)) || self.matches(i, j)
        })
    }

    /// `partners` are those of the expected rows from `first` on.
    fn withdraw_wrong(&self, first: usize, partners: &mut [u32]) {
        let is_plain = self.is_plain();
        for (at, partner) in partners.iter_mut().enumerate() {
            let (i, j) = (first + at, *partner as usize);
            if *partner != NOBODY && !((is_plain && self.is_same(i, j)) || self.matches(i, j)) {
                *partner = NOBODY;
            }
        }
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

    /// Whether the tables are equally long, and each expected row matches the actual row in its place, which is counted
    /// from the end if `is_reversed`.
    pub fn is_aligned(&self, is_reversed: bool) -> bool {
        let rows = self.actual_rows;
        let is_aligned = |range: Range<usize>| {
            self.columns.iter().all(|column| column.is_aligned(range.clone(), is_reversed.then(|| rows - 1)))
        };
        // Most tables that differ do so at once, before a thread is started.
        rows == self.expected_rows
            && (rows == 0
                || (is_aligned(0..1)
                    && !both(rows, [1..rows.div_ceil(2), rows.div_ceil(2)..rows], &is_aligned).contains(&false)))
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
