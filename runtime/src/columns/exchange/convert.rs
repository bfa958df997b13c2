//! A file may hold a column in another type than the declared one, if every value converts exactly.

use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type,
    UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, RecordBatch, downcast_integer_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Fields};

use super::inward::{CHECKED, Fault};
use super::leaves::{self, converted, decimal, numbers, viewed};
use super::names::Names;
use super::shape::{Rules, compare, is_encoding_of};
use super::{Extra, excerpt};
use crate::columns::{Batch, Field, Kind, Rounding, Timestamp, Unfit, scaled};

/// Where each of `fields` stands among a file's columns. The error lists every one that is missing or cannot convert.
pub fn file_positions(fields: &[Field], found: &Fields) -> Result<Vec<usize>, Unfit> {
    let named = |declared: &[Field], found: &[&str]| Names::of(declared).positions(found);
    compare(fields, found, Rules { extra: Extra::Ignore, named, converts })
}

/// A batch of a file, which comes after `rows_before` other rows, as the columns `fields`.
pub fn import_from_file(fields: &[Field], batch: &RecordBatch, rows_before: usize) -> Result<Batch, Unfit> {
    super::stored(fields, &file_positions(fields, batch.schema_ref().fields())?, batch, rows_before)
}

/// How the Parquet reader hands over an INT96 time: 8 bytes of nanoseconds, then 4 of the Julian day.
const INT96: DataType = DataType::FixedSizeBinary(12);

fn converts(kind: &Kind, found: &DataType) -> bool {
    let is_exact_number = found.is_integer() || matches!(found, DataType::Decimal128(..));
    match kind {
        Kind::String | Kind::Enum(_) => is_encoding_of(&Kind::Bytes, found),
        Kind::Bytes => is_encoding_of(&Kind::String, found),
        Kind::Decimal { .. } => found.is_integer(),
        Kind::Timestamp(_) => matches!(found, DataType::Timestamp(..)) || *found == INT96,
        Kind::NaiveDateTime(_) => *found == INT96,
        Kind::F32 | Kind::F64 => found.is_integer() || found.is_floating(),
        _ => (kind.is_signed() || kind.is_unsigned()) && (is_exact_number || found.is_floating()),
    }
}

/// `array`, whose type [`converts`] to `kind`, as its storage.
pub(super) fn stored(array: &ArrayRef, kind: &Kind, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    match kind {
        Kind::String | Kind::Enum(_) => leaves::stored(&text(&viewed(array), nulls.as_ref())?, kind, nulls),
        Kind::Bytes => {
            let bytes: ArrayRef = Arc::new(viewed(array).as_string_view().clone().to_binary_view());
            leaves::stored(&bytes, kind, nulls)
        }
        Kind::Timestamp(_) | Kind::NaiveDateTime(_) if *array.data_type() == INT96 => {
            converted::<Int64Type>(array.len(), nulls, |row| int96(array.as_fixed_size_binary().value(row), kind))
        }
        Kind::Timestamp(_) => leaves::stored(array, kind, nulls),
        Kind::Decimal { .. } => {
            let whole = whole_numbers(array);
            converted::<Decimal128Type>(array.len(), nulls, |row| decimal(whole(row)?, 0, kind))
        }
        Kind::F32 => floats::<Float32Type>(array, kind, nulls, |value| value as f32),
        Kind::F64 => floats::<Float64Type>(array, kind, nulls, |value| value),
        Kind::I8 => integers::<Int8Type>(array, kind, nulls),
        Kind::I16 => integers::<Int16Type>(array, kind, nulls),
        Kind::I32 => integers::<Int32Type>(array, kind, nulls),
        Kind::I64 => integers::<Int64Type>(array, kind, nulls),
        Kind::U8 => integers::<UInt8Type>(array, kind, nulls),
        Kind::U16 => integers::<UInt16Type>(array, kind, nulls),
        Kind::U32 => integers::<UInt32Type>(array, kind, nulls),
        Kind::U64 => integers::<UInt64Type>(array, kind, nulls),
        _ => unreachable!("{CHECKED}"),
    }
}

fn text(array: &ArrayRef, nulls: Option<&NullBuffer>) -> Result<ArrayRef, Fault> {
    let bytes = array.as_binary_view();
    if let Ok(text) = bytes.clone().to_string_view() {
        return Ok(Arc::new(text));
    }
    let mut text = StringViewBuilder::with_capacity(bytes.len());
    for (row, cell) in bytes.iter().enumerate() {
        let cell = cell.filter(|_| nulls.is_none_or(|nulls| nulls.is_valid(row)));
        text.append_option(cell.map(str::from_utf8).transpose().map_err(|_| {
            let shown = excerpt(&format!("b\"{}\"", bytes.value(row).escape_ascii()));
            Fault::new(row, format!("{shown} is not UTF-8; declare `Bytes`"))
        })?);
    }
    Ok(Arc::new(text.finish()))
}

fn int96(bytes: &[u8], kind: &Kind) -> Result<i64, String> {
    const JULIAN_DAY_OF_1970: i128 = 2_440_588;
    const NANOS_PER_DAY: i128 = 86_400_000_000_000;
    let within_day = i64::from_le_bytes(*bytes.first_chunk().expect(CHECKED));
    let day = i32::from_le_bytes(*bytes.last_chunk().expect(CHECKED));
    let nanos = (i128::from(day) - JULIAN_DAY_OF_1970) * NANOS_PER_DAY + i128::from(within_day);
    let shown = || format!("{} seconds from 1970", scaled::text(nanos, 9));
    if Timestamp::from_timestamp(nanos.div_euclid(1_000_000_000) as i64, 0).is_none() {
        return Err(leaves::out_of_range(&shown(), kind));
    }
    let ticks = scaled::fit(nanos, 9, kind, Rounding::Exact).map_err(|unfit| format!("{}: {unfit}", shown()))?;
    Ok(ticks as i64)
}

type Cells<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

fn float_cells(array: &ArrayRef) -> Option<Cells<'_, f64>> {
    Some(match array.data_type() {
        DataType::Float16 => Box::new(|row| array.as_primitive::<Float16Type>().value(row).to_f64()),
        DataType::Float32 => Box::new(|row| array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float64 => Box::new(|row| array.as_primitive::<Float64Type>().value(row)),
        _ => return None,
    })
}

fn whole_numbers(array: &ArrayRef) -> Cells<'_, Result<i128, String>> {
    const WHOLE: Kind = Kind::Decimal { precision: Kind::MAX_PRECISION, scale: 0 };
    if let Some(floats) = float_cells(array) {
        return Box::new(move |row| match floats(row) {
            value if value.fract() == 0.0 && value.abs() < 1e38 => Ok(value as i128),
            value => Err(format!("{value:?} is no whole number that the declared integer type holds")),
        });
    }
    if let DataType::Decimal128(_, scale) = *array.data_type() {
        let digits = numbers::<i128>(array);
        return Box::new(move |row| {
            decimal(digits[row], scale, &WHOLE).map_err(|why| match u8::try_from(scale) {
                Ok(places) => format!("{} is no whole number; declare `Decimal`", scaled::text(digits[row], places)),
                Err(_) => why,
            })
        });
    }
    downcast_integer_array!(array => Box::new(|row| Ok(array.value(row).into())), _ => unreachable!("{CHECKED}"))
}

fn integers<T: ArrowPrimitiveType<Native: TryFrom<i128>>>(
    array: &ArrayRef,
    kind: &Kind,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, Fault> {
    let whole = whole_numbers(array);
    converted::<T>(array.len(), nulls, |row| {
        let value = whole(row)?;
        value.try_into().map_err(|_| format!("{value} does not fit in `{kind}`"))
    })
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(
    array: &ArrayRef,
    kind: &Kind,
    nulls: Option<NullBuffer>,
    narrow: fn(f64) -> T::Native,
) -> Result<ArrayRef, Fault> {
    let inexact = |value: &dyn std::fmt::Debug| format!("`{kind}` cannot hold {value:?} exactly");
    if let Some(floats) = float_cells(array) {
        return converted::<T>(array.len(), nulls, |row| match floats(row) {
            value if value.is_nan() || narrow(value).into() == value => Ok(narrow(value)),
            value => Err(inexact(&value)),
        });
    }
    let whole = whole_numbers(array);
    converted::<T>(array.len(), nulls, |row| match whole(row)? {
        value if narrow(value as f64).into() as i128 == value => Ok(narrow(value as f64)),
        value => Err(inexact(&value)),
    })
}
