//! The text of a value that has nothing inside it.

use std::fmt::Write;

use bytes::Bytes;
use chrono::{Datelike, NaiveDateTime, Timelike};

use crate::columns::{Date, Kind, Reader, Value, Values, print, scaled};

const TAKES_ALL: &str = "a string takes any text";

/// The text of a string or an enum, which is there already.
#[inline]
pub fn held<'a>(column: &Reader<'a>, row: usize) -> Option<&'a str> {
    match &column.ty.kind {
        Kind::String => Some(String::lend(column, row)),
        Kind::Enum(inner) => Some(inner.variants[u32::read(column, row) as usize].1),
        _ => None,
    }
}

/// Adds the text of a cell that is not null.
#[inline]
pub fn push(column: &Reader<'_>, row: usize, text: &mut String) {
    match (&column.ty.kind, &column.values) {
        (Kind::I64, Values::I64(values)) => text.push_str(itoa::Buffer::new().format(values[row])),
        (Kind::String | Kind::Enum(_), _) => text.extend(held(column, row)),
        (Kind::Bool, _) => text.push_str(if bool::read(column, row) { "true" } else { "false" }),
        (_, Values::F32(values)) => push_float(values[row], text),
        (_, Values::F64(values)) => push_float(values[row], text),
        (Kind::Bytes, _) => Bytes::lend(column, row).iter().for_each(|&byte| match byte {
            b' '..=b'~' if byte != b'\\' => text.push(byte.into()),
            _ => write!(text, "\\x{byte:02X}").expect(TAKES_ALL),
        }),
        (Kind::Date, _) => push_date(Date::read(column, row), text),
        (kind @ (Kind::Timestamp(_) | Kind::NaiveDateTime(_)), _) => {
            push_time(NaiveDateTime::read(column, row), text);
            text.push_str(if matches!(kind, Kind::Timestamp(_)) { "Z" } else { "" });
        }
        (kind @ Kind::Decimal { scale, .. }, Values::I128(values)) => {
            let stored = (values[row], *scale);
            push_decimal(if *kind == Kind::DECIMAL { scaled::trimmed(stored.0, stored.1) } else { stored }, text);
        }
        (Kind::TimeDelta(_), _) => text.push_str(&print::cell(column, row)),
        (_, Values::U64(values)) => text.push_str(itoa::Buffer::new().format(values[row])),
        _ => text.push_str(itoa::Buffer::new().format(column.integer(row) as i64)),
    }
}

#[inline]
fn push_float<F: zmij::Float + Into<f64> + std::fmt::Debug + Copy>(value: F, text: &mut String) {
    let wide: f64 = value.into();
    // Outside this range `zmij` and Rust differ over exponents.
    if (1e-3..1e12).contains(&wide.abs()) || wide == 0.0 {
        text.push_str(zmij::Buffer::new().format_finite(value));
    } else if wide.is_infinite() {
        text.push_str(if wide < 0.0 { "-Infinity" } else { "Infinity" });
    } else {
        write!(text, "{value:?}").expect(TAKES_ALL);
    }
}

fn push_decimal((digits, places): (i128, u8), text: &mut String) {
    let (mut buffer, size) = (itoa::Buffer::new(), digits.unsigned_abs());
    let spelled = match u64::try_from(size) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(size),
    };
    let (whole, fraction) = spelled.split_at(spelled.len().saturating_sub(places.into()));
    text.extend((digits < 0).then_some('-'));
    text.push_str(if whole.is_empty() { "0" } else { whole });
    if places > 0 {
        text.push('.');
        text.extend(std::iter::repeat_n('0', usize::from(places) - fraction.len()));
        text.push_str(fraction);
    }
}

/// Adds `before`, then the last `N` digits of `number`.
#[inline]
fn push_digits<const N: u32>(before: Option<char>, number: u32, text: &mut String) {
    text.extend(before);
    for place in (0..N).rev() {
        text.push(char::from(b'0' + (number / 10_u32.pow(place) % 10) as u8));
    }
}

#[inline]
fn push_date(date: Date, text: &mut String) {
    let Ok(year @ ..=9999) = u32::try_from(date.year()) else { return write!(text, "{date}").expect(TAKES_ALL) };
    push_digits::<4>(None, year, text);
    push_digits::<2>(Some('-'), date.month(), text);
    push_digits::<2>(Some('-'), date.day(), text);
}

fn push_time(time: NaiveDateTime, text: &mut String) {
    push_date(time.date(), text);
    push_digits::<2>(Some('T'), time.hour(), text);
    push_digits::<2>(Some(':'), time.minute(), text);
    push_digits::<2>(Some(':'), time.second(), text);
    match time.nanosecond() {
        0 => {}
        nanos if nanos % 1_000_000 == 0 => push_digits::<3>(Some('.'), nanos / 1_000_000, text),
        nanos if nanos % 1000 == 0 => push_digits::<6>(Some('.'), nanos / 1000, text),
        nanos => push_digits::<9>(Some('.'), nanos, text),
    }
}

#[cfg(test)]
mod tests {
    use chrono::SecondsFormat;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::columns::{Timestamp, array_of};

    fn spelled<T: Value>(value: T) -> String {
        let (array, ty, mut text) = (array_of([value]).unwrap(), T::column_type(), String::new());
        push(&Reader::new(&array, &ty), 0, &mut text);
        text
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn values_are_spelled_as_their_libraries_do(number: i64, shift in 0..60_u32, places in 0..=18_u8) {
            let number = number >> shift;
            let float = (number % 1_000_000) as f64 * 10_f64.powi(i32::from(places) * 2 - 18);
            prop_assert_eq!(spelled(float).parse::<f64>().unwrap(), float);
            prop_assert_eq!(spelled(float).contains('e'), format!("{float:?}").contains('e'));
            prop_assert_eq!(spelled(float as f32).parse::<f32>().unwrap(), float as f32);
            let mut text = String::new();
            push_decimal((i128::from(number) * 1000, places), &mut text);
            prop_assert_eq!(text, scaled::text(i128::from(number) * 1000, places));
            let time = Timestamp::from_timestamp_micros(number / 2 - number / 2 % 10_i64.pow(shift % 7)).unwrap();
            prop_assert_eq!(spelled(time), time.to_rfc3339_opts(SecondsFormat::AutoSi, true));
            prop_assert_eq!(spelled(time.naive_utc()), format!("{:?}", time.naive_utc()));
        }
    }
}
