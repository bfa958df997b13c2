//! Stores the types that have no children. A value fits exactly, or not at all.

use std::ops::RangeInclusive;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    BinaryViewType, ByteArrayType, ByteViewType, Decimal128Type, Int32Type, Int64Type, StringViewType, UInt32Type,
};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BinaryViewArray, GenericByteArray, GenericByteViewArray, PrimitiveArray,
    StringViewArray, UInt32Array,
};
use arrow_buffer::{ArrowNativeType, NullBuffer, ScalarBuffer, i256};
use arrow_schema::{DataType, TimeUnit};
use hashbrown::HashMap;

use super::inward::{CHECKED, Fault};
use super::{excerpt, listed};
use crate::columns::cells::views_of;
use crate::columns::{Date, EnumType, Kind, Rounding, Timestamp, scaled, take};

/// `array` as the storage of `kind`, with `nulls`, which include its own.
pub(super) fn stored(array: &ArrayRef, kind: &Kind, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    match (kind, array.data_type()) {
        (Kind::Date, _) => dates(array, nulls),
        (Kind::Decimal { precision, .. }, _) => decimals(array, kind, *precision, nulls),
        (_, DataType::Timestamp(unit, _) | DataType::Duration(unit)) => times(array, *unit, kind, nulls),
        (Kind::Enum(inner), _) => variants(viewed(array).as_string_view(), inner, nulls),
        _ => Ok(match nulls {
            Some(nulls) if nulls.null_count() > array.null_count() => {
                take(&viewed(array), &UInt32Array::new((0..array.len() as u32).collect(), Some(nulls)))
            }
            _ => viewed(array),
        }),
    }
}

/// Text and bytes as views of the same memory, and anything else as it is.
pub(super) fn viewed(array: &ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Utf8 => as_views::<_, StringViewType>(array.as_string::<i32>()),
        DataType::LargeUtf8 => as_views::<_, StringViewType>(array.as_string::<i64>()),
        DataType::Binary => as_views::<_, BinaryViewType>(array.as_binary::<i32>()),
        DataType::LargeBinary => as_views::<_, BinaryViewType>(array.as_binary::<i64>()),
        DataType::FixedSizeBinary(_) => Arc::new(array.as_fixed_size_binary().iter().collect::<BinaryViewArray>()),
        _ => array.clone(),
    }
}

fn as_views<T: ByteArrayType, V: ByteViewType<Native = T::Native>>(array: &GenericByteArray<T>) -> ArrayRef {
    // A view cannot point that far into a buffer.
    if array.values().len() >= u32::MAX as usize {
        return Arc::new(array.iter().collect::<GenericByteViewArray<V>>());
    }
    let (views, blocks) = (views_of(array.value_offsets(), array.values()), vec![array.values().clone()]);
    // SAFETY: each view is of a cell of `array`, whose cells have the same type and whose buffer this is.
    Arc::new(unsafe { GenericByteViewArray::<V>::new_unchecked(views.into(), blocks, array.nulls().cloned()) })
}

/// The numbers in a primitive array, whatever they mean.
pub(super) fn numbers<N: ArrowNativeType>(array: &ArrayRef) -> ScalarBuffer<N> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

/// The array of `convert(row)` for each row that is not null.
pub(super) fn converted<T: ArrowPrimitiveType>(
    rows: usize,
    nulls: Option<NullBuffer>,
    convert: impl Fn(usize) -> Result<T::Native, String>,
) -> Result<ArrayRef, Fault> {
    let mut values = vec![T::Native::default(); rows];
    let mut fill = |row| convert(row).map(|value| values[row] = value).map_err(|cause| Fault::new(row, cause));
    match &nulls {
        Some(nulls) => nulls.valid_indices().try_for_each(&mut fill)?,
        None => (0..rows).try_for_each(&mut fill)?,
    }
    Ok(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls)))
}

/// The array's own numbers, not copied, if all that are not null are in `range`.
fn shared<T: ArrowPrimitiveType>(
    array: &ArrayRef,
    nulls: Option<&NullBuffer>,
    range: &RangeInclusive<T::Native>,
) -> Option<ArrayRef> {
    let values = numbers::<T::Native>(array);
    let fits = |(row, value)| range.contains(value) || nulls.is_some_and(|nulls| nulls.is_null(row));
    let all_fit = values.iter().enumerate().all(fits);
    all_fit.then(|| Arc::new(PrimitiveArray::<T>::new(values, nulls.cloned())) as ArrayRef)
}

pub(super) fn out_of_range(value: &str, kind: &Kind) -> String {
    format!("{value} is outside the range of `{kind}`, which is about 262,000 years each way")
}

fn dates(array: &ArrayRef, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    const MILLIS_PER_DAY: i64 = 86_400_000;
    let range = Date::MIN.to_epoch_days()..=Date::MAX.to_epoch_days();
    let day = |days: i64| {
        let day = i32::try_from(days).ok().filter(|days| range.contains(days));
        day.ok_or_else(|| out_of_range(&format!("{days} days from 1970"), &Kind::Date))
    };
    if *array.data_type() == DataType::Date64 {
        let millis = numbers::<i64>(array);
        return converted::<Int32Type>(array.len(), nulls, |row| match millis[row] {
            millis if millis % MILLIS_PER_DAY == 0 => day(millis / MILLIS_PER_DAY),
            millis => Err(format!("{} is no whole day, but `Date` is declared", time_text(millis, 3, &Kind::Date))),
        });
    }
    if let Some(same) = shared::<Int32Type>(array, nulls.as_ref(), &range) {
        return Ok(same);
    }
    let days = numbers::<i32>(array);
    converted::<Int32Type>(array.len(), nulls, |row| day(days[row].into()))
}

fn times(array: &ArrayRef, unit: TimeUnit, kind: &Kind, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    let places = match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    };
    // Only an instant in microseconds can be stored and yet be more than chrono holds.
    let range = if kind.places() == 6 && !matches!(kind, Kind::TimeDelta(_)) {
        Timestamp::MIN_UTC.timestamp_micros()..=Timestamp::MAX_UTC.timestamp_micros()
    } else {
        i64::MIN..=i64::MAX
    };
    if places == kind.places()
        && let Some(same) = shared::<Int64Type>(array, nulls.as_ref(), &range)
    {
        return Ok(same);
    }
    let ticks = numbers::<i64>(array);
    converted::<Int64Type>(array.len(), nulls, |row| {
        let text = || time_text(ticks[row], places, kind);
        match scaled::fit(ticks[row].into(), places, kind, Rounding::Exact) {
            Ok(stored) if range.contains(&(stored as i64)) => Ok(stored as i64),
            Ok(_) => Err(out_of_range(&text(), kind)),
            Err(unfit) => Err(format!("{}: {unfit}", text())),
        }
    })
}

/// A time that may be past what a column, and so `print::cell`, can hold.
fn time_text(ticks: i64, places: u8, kind: &Kind) -> String {
    let per_second = 10_i64.pow(places.into());
    let nanos = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
    let seconds = scaled::text(ticks.into(), places);
    match (kind, Timestamp::from_timestamp(ticks.div_euclid(per_second), nanos as u32)) {
        (Kind::TimeDelta(_), _) => format!("{seconds}s"),
        (Kind::Timestamp(_), Some(time)) => format!("\"{time:?}\""),
        (_, Some(time)) => format!("\"{}\"", time.naive_utc()),
        (_, None) => format!("{seconds} seconds from 1970"),
    }
}

fn decimals(array: &ArrayRef, kind: &Kind, precision: u8, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    fn rescaled<N: ArrowNativeType>(
        array: &ArrayRef,
        nulls: Option<NullBuffer>,
        fit: impl Fn(N) -> Result<i128, String>,
    ) -> Result<ArrayRef, Fault> {
        let digits = numbers::<N>(array);
        converted::<Decimal128Type>(array.len(), nulls, |row| fit(digits[row]))
    }
    // Arrow does not enforce an array's precision, so the values are checked even where the types agree.
    let largest = scaled::power_of_ten(precision) - 1;
    if matches!(array.data_type(), DataType::Decimal128(_, scale) if *scale == kind.places().cast_signed())
        && let Some(same) = shared::<Decimal128Type>(array, nulls.as_ref(), &(-largest..=largest))
    {
        return Ok(same);
    }
    match *array.data_type() {
        DataType::Decimal32(_, scale) => rescaled(array, nulls, |digits: i32| decimal(digits.into(), scale, kind)),
        DataType::Decimal64(_, scale) => rescaled(array, nulls, |digits: i64| decimal(digits.into(), scale, kind)),
        DataType::Decimal128(_, scale) => rescaled(array, nulls, |digits| decimal(digits, scale, kind)),
        DataType::Decimal256(_, scale) => rescaled(array, nulls, |digits: i256| match digits.to_i128() {
            Some(digits) => decimal(digits, scale, kind),
            None => wide_decimal(digits, scale, kind),
        }),
        _ => unreachable!("{CHECKED}"),
    }
}

#[inline]
pub(super) fn decimal(digits: i128, scale: i8, kind: &Kind) -> Result<i128, String> {
    match u8::try_from(scale) {
        Ok(places @ ..=Kind::MAX_PRECISION) => scaled::fit(digits, places, kind, Rounding::Exact).map_err(|why| why.0),
        _ => wide_decimal(i256::from_i128(digits), scale, kind),
    }
}

/// For a number whose digits or scale are past what `scaled::fit` takes.
fn wide_decimal(digits: i256, scale: i8, kind: &Kind) -> Result<i128, String> {
    let shift = i32::from(kind.places()) - i32::from(scale);
    let factor = i256::from_i128(10).checked_pow(shift.unsigned_abs());
    let shifted = match factor {
        _ if digits == i256::ZERO => Some(digits),
        Some(factor) if shift >= 0 => digits.checked_mul(factor),
        Some(factor) if digits % factor == i256::ZERO => Some(digits / factor),
        _ => None,
    };
    match shifted.and_then(i256::to_i128) {
        Some(shifted) => scaled::fit(shifted, kind.places(), kind, Rounding::Exact).map_err(|why| why.0),
        None => {
            Err(format!("{digits}e{} does not fit exactly in a decimal of {} places", -i32::from(scale), kind.places()))
        }
    }
}

fn variants(names: &StringViewArray, ty: &EnumType, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    let known = || ty.variants.iter().map(|(_, outside)| *outside);
    let positions: HashMap<&str, u32> = known().zip(0..).collect();
    converted::<UInt32Type>(names.len(), nulls, |row| {
        let name = names.value(row);
        positions.get(name).copied().ok_or_else(|| {
            format!("{} is no variant of `{}`, which has {}", excerpt(&format!("{name:?}")), ty.name, listed(known()))
        })
    })
}
