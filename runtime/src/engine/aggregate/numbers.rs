//! Makes the columns of numeric aggregates.

use std::sync::Arc;

use arrow_array::types::Decimal128Type;
use arrow_array::{ArrayRef, Float32Array, Float64Array, Int64Array, PrimitiveArray, UInt64Array};
use arrow_buffer::{NullBuffer, i256};

use super::reduction::Fault;
use crate::columns::Kind;
use crate::columns::scaled::power_of_ten;
use crate::engine::arrays::nulls;

/// The exact total of some values of a column that is held as integers, and how many they are.
pub type Ratio = (i256, u32);

/// A column of `rows` floats of `kind`.
pub fn float_column(kind: &Kind, rows: usize, cell: &mut dyn FnMut(usize) -> Option<f64>) -> ArrayRef {
    let cells: Vec<_> = (0..rows).map(cell).collect();
    let nulls = nulls(rows, |row| cells[row].is_some());
    let values = cells.iter().map(|cell| cell.unwrap_or(0.0));
    match kind {
        Kind::F32 => Arc::new(Float32Array::new(values.map(|value| value as f32).collect(), nulls)),
        _ => Arc::new(Float64Array::new(values.collect(), nulls)),
    }
}

/// The mean of each of `rows` ratios of values of `kind`, or null where there were none.
pub fn mean_column(kind: &Kind, rows: usize, ratio: &mut dyn FnMut(usize) -> Ratio) -> Result<ArrayRef, Fault> {
    if kind.is_signed() || kind.is_unsigned() {
        let mean = |(total, count): Ratio| (count > 0).then(|| total.as_i128() as f64 / f64::from(count));
        return Ok(float_column(&Kind::F64, rows, &mut |row| mean(ratio(row))));
    }
    let places =
        if matches!(kind, Kind::Decimal { .. }) { kind.places().max(Kind::DECIMAL.places()) } else { kind.places() };
    let factor = i256::from_i128(power_of_ten(places - kind.places()));
    let ratios: Vec<_> = (0..rows).map(ratio).collect();
    let mean = |row: usize| divide_half_even(ratios[row].0 * factor, ratios[row].1.max(1)).to_i128();
    integer_column(kind, places, "average", rows, &mean, nulls(rows, |row| ratios[row].1 > 0))
}

fn divide_half_even(total: i256, count: u32) -> i256 {
    let count = i256::from_i128(count.into());
    let (quotient, twice_rest) = (total / count, (total % count).wrapping_abs() << 1);
    let is_away = twice_rest > count || (twice_rest == count && quotient.as_i128() % 2 != 0);
    if is_away { quotient + total.signum() } else { quotient }
}

/// A column of the widest type of `kind`'s family, with `places`. A `cell` is none if it needs more than 128 bits.
pub fn integer_column(
    kind: &Kind,
    places: u8,
    noun: &str,
    rows: usize,
    cell: &dyn Fn(usize) -> Option<i128>,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, Fault> {
    let overflow = |row: usize| {
        let ty = match kind {
            Kind::Decimal { .. } => format!("decimal({}, {places})", Kind::MAX_PRECISION),
            Kind::TimeDelta(_) => "a TimeDelta column".into(),
            _ => if kind.is_unsigned() { "u64" } else { "i64" }.into(),
        };
        Fault::Slot(row, format!("overflow: the {noun} does not fit in {ty}"))
    };
    macro_rules! column {
        ($array:ty, $native:ty, $range:expr) => {{
            let (mut values, range) = (vec![0; rows], $range);
            let (cells, mut row) = (values.as_mut_slice(), 0);
            while row < rows {
                match cell(row) {
                    Some(value) if range.0 <= value && value <= range.1 => cells[row] = value as $native,
                    _ => return Err(overflow(row)),
                }
                row += 1;
            }
            Ok(Arc::new(<$array>::new(values.into(), nulls)))
        }};
    }
    match kind {
        Kind::Decimal { .. } => {
            let most = power_of_ten(Kind::MAX_PRECISION) - 1;
            column!(PrimitiveArray<Decimal128Type>, i128, (-most, most))
        }
        _ if kind.is_unsigned() => column!(UInt64Array, u64, (0, i128::from(u64::MAX))),
        _ => column!(Int64Array, i64, (i128::from(i64::MIN), i128::from(i64::MAX))),
    }
}
