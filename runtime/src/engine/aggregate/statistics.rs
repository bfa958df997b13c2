//! The arithmetic of `median` and `stddev`.

use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_buffer::i256;

use super::exact_sum::ExactSum;
use super::numbers::{float_column, mean_column};
use super::reduction::Fault;
use crate::columns::scaled::power_of_ten;
use crate::columns::{Kind, Reader};
use crate::engine::arrays::floats;
use crate::engine::keys::{Members, float_of_rank, float_rank};
use crate::engine::threads;

/// The result of `reduce` for each group, which it gets as the `cell` of each of its rows.
fn by_group<C, R: Send>(
    members: &Members,
    cell: impl Fn(usize) -> C + Sync,
    reduce: impl Fn(&mut [C]) -> R + Sync,
) -> Vec<R> {
    let count = members.bounds.len() - 1;
    let work = |groups: Range<usize>| {
        let mut cells = Vec::new();
        let of_group = |group| {
            cells.clear();
            cells.extend(members.of(group).iter().map(|&row| cell(row as usize)));
            reduce(&mut cells)
        };
        groups.map(of_group).collect::<Vec<_>>()
    };
    if members.rows.len() < threads::LARGE {
        return work(0..count);
    }
    threads::map(threads::shares(count, 8 * threads::cores()), &work).into_iter().flatten().collect()
}

pub fn medians(column: &Reader<'_>, members: &Members) -> Result<ArrayRef, Fault> {
    let kind = &column.ty.kind;
    if !kind.is_float() {
        let middles = by_group(members, |row| column.integer(row), middle_two);
        let ratio = |(low, high)| (i256::from_i128(low) + i256::from_i128(high), 2);
        return mean_column(kind, middles.len(), &mut |group| middles[group].map_or((i256::ZERO, 0), ratio));
    }
    let values = floats(column);
    let middles = by_group(members, |row| float_rank(values[row]), middle_two);
    let midpoint = |(low, high)| float_of_rank(low).midpoint(float_of_rank(high));
    Ok(float_column(kind, middles.len(), &mut |group| middles[group].map(midpoint)))
}

/// The two middle values, which are one and the same in an odd number of them.
fn middle_two<T: Ord + Copy>(values: &mut [T]) -> Option<(T, T)> {
    let count = values.len();
    let (below, &mut high, _) = (count > 0).then(|| values.select_nth_unstable(count / 2))?;
    Some((if count.is_multiple_of(2) { *below.iter().max()? } else { high }, high))
}

pub fn deviations(column: &Reader<'_>, members: &Members) -> ArrayRef {
    let deviations = if column.ty.kind.is_float() {
        let values = floats(column);
        by_group(members, |row| values[row], deviation)
    } else {
        // Distances from the least lose no digits to what large integers have in common.
        let of_integers = |values: &mut [i128]| {
            let least = *values.iter().min()?;
            deviation(&mut values.iter().map(|value| value.abs_diff(least) as f64).collect::<Vec<_>>())
        };
        by_group(members, |row| column.integer(row), of_integers)
    };
    let unit = power_of_ten(column.ty.kind.places()) as f64;
    float_column(&Kind::F64, deviations.len(), &mut |group| Some(deviations[group]? / unit))
}

/// The sample standard deviation, by two passes of exact sums.
fn deviation(values: &mut [f64]) -> Option<f64> {
    if values.len() < 2 {
        return None;
    }
    let largest = values.iter().fold(f64::MIN_POSITIVE.to_bits(), |largest, value| largest.max(value.abs().to_bits()));
    if !f64::from_bits(largest).is_finite() {
        return Some(f64::NAN);
    }
    // In units of the power of two below the largest value, no square overflows or vanishes.
    let (unit, count) = (f64::from_bits(largest & f64::INFINITY.to_bits()), values.len() as f64);
    let mut sum_after = |change: &dyn Fn(f64) -> f64| {
        values.iter_mut().for_each(|value| *value = change(*value));
        let mut sum = ExactSum::default();
        sum.add_all(values);
        sum
    };
    let mean = sum_after(&|value| value / unit).divided_by(count);
    // The distances from the mean add up to what rounding it lost.
    let lost = sum_after(&|value| value - mean).divided_by(1.0);
    let mut squares = sum_after(&|distance| distance * distance);
    squares.add(-lost * lost / count);
    Some(squares.divided_by(count - 1.0).max(0.0).sqrt() * unit)
}
