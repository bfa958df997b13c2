//! The arithmetic of `median` and `stddev`.

use arrow_array::ArrayRef;
use arrow_buffer::i256;

use super::exact_sum::ExactSum;
use super::numbers::{float_column, mean_column};
use super::reduction::Fault;
use crate::columns::scaled::power_of_ten;
use crate::columns::{Kind, Reader};
use crate::engine::arrays::floats;
use crate::engine::keys::Members;

pub fn medians(column: &Reader<'_>, members: &Members) -> Result<ArrayRef, Fault> {
    let (kind, groups) = (&column.ty.kind, members.bounds.len() - 1);
    let mut cells = Vec::new();
    let mut middle = |group: usize, rank: &dyn Fn(usize) -> i128| {
        cells.clear();
        cells.extend(members.of(group).iter().map(|&row| rank(row as usize)));
        middle_two(&mut cells)
    };
    if !kind.is_float() {
        return mean_column(kind, groups, &mut |group| match middle(group, &|row| column.integer(row)) {
            Some((low, high)) => (i256::from_i128(low) + i256::from_i128(high), 2),
            None => (i256::ZERO, 0),
        });
    }
    // Flipping all but the sign of a negative float's bits makes them sort as it does. Flipping again undoes it.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let values = floats(column);
    let canonical = |value: f64| if value.is_nan() { f64::NAN.abs() } else { value + 0.0 };
    let rank = |row: usize| flip(canonical(values[row]).to_bits() as i64).into();
    let float = |rank: i128| f64::from_bits(flip(rank as i64) as u64);
    Ok(float_column(kind, groups, &mut |group| {
        middle(group, &rank).map(|(low, high)| float(low).midpoint(float(high)))
    }))
}

/// The two middle values, which are one and the same in an odd number of them.
fn middle_two(values: &mut [i128]) -> Option<(i128, i128)> {
    let count = values.len();
    let (below, &mut high, _) = (count > 0).then(|| values.select_nth_unstable(count / 2))?;
    Some((if count.is_multiple_of(2) { *below.iter().max()? } else { high }, high))
}

pub fn deviations(column: &Reader<'_>, members: &Members) -> ArrayRef {
    let kind = &column.ty.kind;
    let values = kind.is_float().then(|| floats(column));
    let mut cells = Vec::new();
    float_column(&Kind::F64, members.bounds.len() - 1, &mut |group| {
        let rows = members.of(group).iter().map(|&row| row as usize);
        cells.clear();
        if let Some(values) = &values {
            cells.extend(rows.map(|row| values[row]));
        } else {
            // Distances from the least lose no digits to what large integers have in common.
            let least = rows.clone().map(|row| column.integer(row)).min()?;
            cells.extend(rows.map(|row| column.integer(row).abs_diff(least) as f64));
        }
        (cells.len() > 1).then(|| deviation(&mut cells) / power_of_ten(kind.places()) as f64)
    })
}

/// The sample standard deviation, by two passes of exact sums.
fn deviation(values: &mut [f64]) -> f64 {
    if !values.iter().all(|value| value.is_finite()) {
        return f64::NAN;
    }
    // In units of the power of two below the largest value, no square overflows or vanishes.
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    let count = values.len() as f64;
    let mut sum = ExactSum::default();
    for value in &mut *values {
        *value /= unit;
        sum.add(*value);
    }
    let mean = sum.divided_by(count);
    let (mut distances, mut squares) = (ExactSum::default(), ExactSum::default());
    for value in &*values {
        distances.add(value - mean);
        squares.add((value - mean) * (value - mean));
    }
    // The distances sum to what rounding the mean lost.
    squares.add(-distances.divided_by(1.0) * distances.divided_by(count));
    squares.divided_by(count - 1.0).max(0.0).sqrt() * unit
}
