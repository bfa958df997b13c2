//! Numbers that narrow down which rows can match. They only propose: every pair is then compared cell by cell.

use super::cells::{Slack, rank};
use super::{Column, Comparison};
use crate::columns::scaled::power_of_ten;
use crate::columns::{Kind, Reader, Values};

/// How many of the numbers in a list, map or struct serve to find its matches.
const NESTED_AXES: usize = 8;

/// The hash is the same on every machine, so that reports are too.
#[inline]
fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(state.rotate_left(23))
}

fn mix_bytes(state: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    let state = words.iter().fold(mix(state, bytes.len() as u64), |state, word| mix(state, u64::from_le_bytes(*word)));
    mix(state, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

/// Adds a cell to a hash. Cells that are equal under `slack` add the same.
#[inline]
pub fn hash(state: u64, column: &Reader<'_>, row: usize, slack: &Slack) -> u64 {
    // The commonest key is hashed without a call. A column of `i64` is compared with no other type.
    match (&column.ty.kind, &column.values) {
        (Kind::I64, Values::I64(values)) if !column.is_null(row) => mix(mix(state, values[row] as u64), 0),
        _ => hash_any(state, column, row, slack),
    }
}

fn hash_any(state: u64, column: &Reader<'_>, row: usize, slack: &Slack) -> u64 {
    if column.is_null(row) {
        return mix(state.rotate_left(7), 0x5bd1_e995_9e37_79b9);
    }
    let kind = &column.ty.kind;
    let float = |x: f64| match x {
        _ if x.is_nan() => mix(state, u64::MAX / 2),
        _ if x.is_finite() && slack.loosens(kind) => mix(state, 0),
        _ => mix(state, rank(x) as u64),
    };
    match &column.values {
        Values::Text(values) => mix_bytes(state, values.value(row).as_bytes()),
        Values::Bytes(values) => mix_bytes(state, values.value(row)),
        Values::Bool(values) => mix(state, values.value(row).into()),
        Values::F64(values) => float(values[row]),
        Values::F32(values) => float(values[row].into()),
        Values::Struct(fields) => fields.iter().fold(state, |state, field| hash(state, field, row, slack)),
        Values::List { .. } => {
            let (items, range) = column.items(row);
            range.clone().fold(mix(state, range.len() as u64), |state, item| match kind {
                Kind::Map(_) => {
                    hash(hash(state, &items.fields()[0], item, &Slack::None), &items.fields()[1], item, slack)
                }
                _ => hash(state, items, item, slack),
            })
        }
        _ if slack.loosens(kind) => mix(state, 0),
        _ => {
            // At one scale, so that 1.5 and 1.50 are alike.
            let digits = column.integer(row).wrapping_mul(power_of_ten(Kind::MAX_PRECISION - kind.places()));
            mix(mix(state, digits as u64), (digits >> 64) as u64)
        }
    }
}

/// The finite number in a cell that `slack` loosens, after `skip` others of them.
fn loose_number(column: &Reader<'_>, row: usize, slack: &Slack, skip: &mut usize) -> Option<f64> {
    let number = match &column.values {
        _ if column.is_null(row) => return None,
        Values::Struct(fields) => return fields.iter().find_map(|field| loose_number(field, row, slack, skip)),
        Values::List { .. } => {
            let (items, mut range) = column.items(row);
            let items = if matches!(column.ty.kind, Kind::Map(_)) { &items.fields()[1] } else { items };
            return range.find_map(|item| loose_number(items, item, slack, skip));
        }
        _ if !slack.loosens(&column.ty.kind) => return None,
        Values::F64(values) => values[row],
        Values::F32(values) => values[row].into(),
        _ => column.integer(row) as f64 / power_of_ten(column.ty.kind.places()) as f64,
    };
    if *skip > 0 {
        *skip -= 1;
        return None;
    }
    Some(if number.is_finite() { number } else { 0.0 })
}

#[derive(Clone, Copy)]
pub enum Side {
    Expected,
    Actual,
}

impl<'a> Column<'a> {
    #[inline]
    pub(super) fn side(&self, side: Side) -> &Reader<'a> {
        match side {
            Side::Expected => &self.expected,
            Side::Actual => &self.actual,
        }
    }
}

/// A direction in which rows can be told apart. An actual row is a point on it, and an expected row a window that
/// holds the points of all its matches.
#[derive(Clone, Copy)]
pub enum Axis {
    /// The hash of all that must be exact, in the columns that have no `_`.
    Bucket,
    /// The hash of all that must be exact in one column that has a `_`.
    Cell { column: usize },
    /// The `nth` loose number in a column, which may be off by `amount` and by `precision` times its size.
    Number { column: usize, nth: usize, amount: f64, precision: f64 },
}

/// The lowest and the highest point.
pub type Window = (i64, i64);

impl Comparison<'_> {
    /// The bucket first.
    pub(super) fn axes(&self) -> Vec<Axis> {
        let mut axes = vec![Axis::Bucket];
        for (column, Column { actual, slack, wildcards, .. }) in self.columns.iter().enumerate() {
            if !wildcards.is_empty() {
                axes.push(Axis::Cell { column });
            }
            if slack.reaches(actual.ty) {
                let (amount, has_f32) = match slack {
                    Slack::Within { amount, .. } => (*amount, actual.ty.contains(|kind| *kind == Kind::F32)),
                    _ => (0.0, false),
                };
                let precision = if has_f32 { 2.0 * f64::from(f32::EPSILON) } else { 8.0 * f64::EPSILON };
                let numbers = if slack.loosens(&actual.ty.kind) { 1 } else { NESTED_AXES };
                axes.extend((0..numbers).map(|nth| Axis::Number { column, nth, amount, precision }));
            }
        }
        axes
    }

    /// The same for rows whose cells in `columns` are the same keys.
    pub(super) fn identity(&self, side: Side, row: usize, columns: std::ops::Range<usize>) -> u64 {
        self.columns[columns].iter().fold(0, |state, column| hash(state, column.side(side), row, &Slack::None))
    }

    pub(super) fn row_identity(&self, side: Side, row: usize) -> u64 {
        self.identity(side, row, 0..self.columns.len())
    }

    pub(super) fn number(&self, side: Side, row: usize, column: usize, mut nth: usize) -> f64 {
        let column = &self.columns[column];
        loose_number(column.side(side), row, &column.slack, &mut nth).unwrap_or(0.0)
    }

    pub(super) fn point(&self, axis: Axis, side: Side, row: usize) -> i64 {
        let add = |state, column: &Column<'_>| hash(state, column.side(side), row, &column.slack);
        match axis {
            Axis::Bucket => self.columns.iter().filter(|column| column.wildcards.is_empty()).fold(0, add) as i64,
            Axis::Cell { column } => add(0, &self.columns[column]) as i64,
            Axis::Number { column, nth, .. } => rank(self.number(side, row, column, nth)),
        }
    }

    /// A hash that rows share when they agree in all that has no tolerance, numbers in their first ten digits or so.
    pub(super) fn neighbourhood(&self, axes: &[Axis], side: Side, row: usize) -> u64 {
        let square = |axis: Axis| match axis {
            _ if axis.tolerance().is_some() => 0,
            // The offset keeps round numbers from the edges.
            Axis::Number { .. } => (self.point(axis, side, row) + 0x5_5555) >> 20,
            _ => self.point(axis, side, row),
        };
        axes.iter().fold(0, |state, &axis| mix(state, square(axis) as u64))
    }

    pub(super) fn window(&self, axis: Axis, expected: usize) -> Window {
        match axis {
            Axis::Cell { column } | Axis::Number { column, .. } if self.is_wildcard(column, expected) => {
                (i64::MIN, i64::MAX)
            }
            _ => axis.around(self.point(axis, Side::Expected, expected)),
        }
    }
}

impl Axis {
    /// The column, the number in it and the amount, if `within` lets it be off.
    pub fn tolerance(self) -> Option<(usize, usize, f64)> {
        match self {
            Self::Number { column, nth, amount, .. } if amount > 0.0 => Some((column, nth, amount)),
            _ => None,
        }
    }

    /// The window of an expected row that is at `point` and is no `_`.
    #[inline]
    pub fn around(self, point: i64) -> Window {
        let Self::Number { amount, precision, .. } = self else { return (point, point) };
        let size = f64::from_bits(point.unsigned_abs());
        let (number, reach) = (size.copysign(point as f64), amount + precision * size + precision * amount);
        // The extra steps cover numbers so small that `reach` is zero.
        (rank(number - reach) - 4, rank(number + reach) + 4)
    }
}
