//! What a literal means in each type.

use bytes::Bytes;
use chrono::{DateTime, NaiveDateTime, NaiveTime, TimeDelta};
use rust_decimal::Decimal;

use crate::columns::{Builder, Date, Kind, Store, Timestamp, Unfit, scaled};

/// A cell or an argument, as it was written.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Null,
    /// `_`
    Anything,
    /// What `with (..)` fills in.
    Plainest,
    Bool(bool),
    Integer(i128),
    /// Its digits, so that a decimal never passes through a float.
    Fraction(&'static str),
    Text(&'static str),
    Bytes(&'static [u8]),
    /// In nanoseconds.
    Duration(i128),
    /// A Rust expression, which the table's writer holds under this number.
    Computed(usize),
}

pub trait FromLiteral: Sized {
    fn from_literal(literal: Literal) -> Result<Self, Unfit>;
}

macro_rules! from_literal {
    ($($ty:ty { $($pattern:pat => $value:expr),* })*) => {$(
        impl FromLiteral for $ty {
            fn from_literal(literal: Literal) -> Result<Self, Unfit> {
                match literal {
                    $($pattern => $value,)*
                    _ => Err(misplaced(literal, stringify!($ty))),
                }
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {
        from_literal!($($ty {
            Literal::Integer(n) => Self::try_from(n).map_err(|_| Unfit(format!("{n} does not fit in `{}`", stringify!($ty))))
        })*);
    };
}

macro_rules! floats {
    ($($ty:ty),*) => {
        from_literal!($($ty {
            Literal::Integer(n) => Some(n as Self).filter(|&float| float as i128 == n).ok_or_else(|| {
                Unfit(format!("`{}` cannot hold {n} exactly; write {n}.0 for the nearest", stringify!($ty)))
            }),
            Literal::Fraction(digits) => digits.parse().ok().filter(|float: &Self| float.is_finite()).ok_or_else(|| {
                Unfit(format!("{digits} does not fit in `{}`", stringify!($ty)))
            })
        })*);
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
floats!(f32, f64);

from_literal! {
    bool { Literal::Bool(value) => Ok(value) }
    &str { Literal::Text(text) => Ok(text) }
    String { Literal::Text(text) => Ok(text.into()) }
    &[u8] { Literal::Bytes(bytes) => Ok(bytes) }
    Bytes { Literal::Bytes(bytes) => Ok(Bytes::from_static(bytes)) }
    Date { Literal::Text(text) => text.parse().map_err(|cause| unreadable(text, "a date such as \"2027-01-31\"", cause)) }
    Timestamp { Literal::Text(text) => timestamp(text) }
    NaiveDateTime { Literal::Text(text) => naive_time(text) }
    TimeDelta { Literal::Duration(nanos) => duration(nanos) }
}

impl FromLiteral for Decimal {
    fn from_literal(literal: Literal) -> Result<Self, Unfit> {
        let (digits, places) = decimal_digits(literal)?;
        Self::try_from_i128_with_scale(digits, places.into())
            .map_err(|_| Unfit(format!("{} has more digits than a `Decimal` holds", scaled::text(digits, places))))
    }
}

impl<T: FromLiteral> FromLiteral for Option<T> {
    fn from_literal(literal: Literal) -> Result<Self, Unfit> {
        T::from_literal(literal).map(Some)
    }
}

pub fn decimal_digits(literal: Literal) -> Result<(i128, u8), Unfit> {
    match literal {
        Literal::Integer(n) => Ok((n, 0)),
        Literal::Fraction(digits) => {
            scaled::parse(digits).ok_or_else(|| Unfit(format!("{digits} has more digits than a decimal holds")))
        }
        _ => Err(misplaced(literal, "Decimal")),
    }
}

/// rustc rules this out, except in an `assert_table!` whose types only the actual table knows.
fn misplaced(literal: Literal, ty: &str) -> Unfit {
    let kind = match literal {
        Literal::Bool(_) => "a `bool`",
        Literal::Fraction(_) => "a fraction",
        Literal::Text(_) => "text",
        Literal::Bytes(_) => "bytes",
        Literal::Duration(_) => "a duration",
        _ => "a whole number",
    };
    Unfit(format!(
        "this cell is {kind}, but the column holds {}",
        ty.replace("&str", "String").replace("&[u8]", "Bytes")
    ))
}

fn unreadable(text: &str, wanted: &str, cause: impl std::fmt::Display) -> Unfit {
    Unfit(format!("{text:?} is not {wanted}: {cause}"))
}

/// Splits a time into its day, its time of day (midnight, if it has none) and its zone.
fn time_parts<'a>(text: &'a str, wanted: &str) -> Result<(NaiveDateTime, &'a str), Unfit> {
    let (day, rest) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00"));
    let (clock, zone) = rest.split_at(rest.find(['Z', 'z', '+', '-', ' ']).unwrap_or(rest.len()));
    // chrono would drop the tenth digit, and fold a leap second into the next.
    if clock.split_once('.').is_some_and(|(_, fraction)| fraction.trim_end_matches('0').len() > 9) {
        return Err(unreadable(text, wanted, "it is finer than a nanosecond"));
    }
    if clock.split(':').nth(2).is_some_and(|seconds| seconds.starts_with("60")) {
        return Err(unreadable(text, wanted, "a column cannot hold a leap second"));
    }
    let day: Date = day.parse().map_err(|cause| unreadable(text, wanted, cause))?;
    let clock: NaiveTime = clock.parse().map_err(|cause| unreadable(text, wanted, cause))?;
    Ok((day.and_time(clock), zone.trim_start()))
}

fn timestamp(text: &str) -> Result<Timestamp, Unfit> {
    const WANTED: &str = "a time such as \"2027-01-31T10:00:00Z\"";
    match time_parts(text, WANTED)? {
        (time, "" | "Z" | "z" | "UTC") => Ok(time.and_utc()),
        (time, zone) => DateTime::parse_from_str(&format!("{time} {zone}"), "%Y-%m-%d %H:%M:%S%.f %#z")
            .map(|zoned| zoned.to_utc())
            .map_err(|cause| unreadable(text, WANTED, cause)),
    }
}

fn naive_time(text: &str) -> Result<NaiveDateTime, Unfit> {
    const WANTED: &str = "a time with no zone, such as \"2027-01-31 10:00\"";
    match time_parts(text, WANTED)? {
        (time, "") => Ok(time),
        _ => Err(unreadable(text, WANTED, "leave the zone out, or make the type `Timestamp`")),
    }
}

fn duration(nanos: i128) -> Result<TimeDelta, Unfit> {
    let seconds = i64::try_from(nanos.div_euclid(1_000_000_000)).ok();
    let delta = seconds.and_then(|seconds| TimeDelta::new(seconds, nanos.rem_euclid(1_000_000_000) as u32));
    delta.ok_or_else(|| Unfit("the duration is too long for a `TimeDelta`".into()))
}

impl Literal {
    /// Adds this to a column of `kind`.
    pub fn write(self, kind: &Kind, column: &mut Builder) -> Result<(), Unfit> {
        match kind {
            Kind::Bool => bool::from_literal(self)?.store(column),
            Kind::I8 => i8::from_literal(self)?.store(column),
            Kind::I16 => i16::from_literal(self)?.store(column),
            Kind::I32 => i32::from_literal(self)?.store(column),
            Kind::I64 => i64::from_literal(self)?.store(column),
            Kind::U8 => u8::from_literal(self)?.store(column),
            Kind::U16 => u16::from_literal(self)?.store(column),
            Kind::U32 => u32::from_literal(self)?.store(column),
            Kind::U64 => u64::from_literal(self)?.store(column),
            Kind::F32 => f32::from_literal(self)?.store(column),
            Kind::F64 => f64::from_literal(self)?.store(column),
            Kind::String => <&str>::from_literal(self)?.store(column),
            Kind::Bytes => <&[u8]>::from_literal(self)?.store(column),
            Kind::Date => Date::from_literal(self)?.store(column),
            Kind::Timestamp(_) => Timestamp::from_literal(self)?.store(column),
            Kind::NaiveDateTime(_) => NaiveDateTime::from_literal(self)?.store(column),
            Kind::TimeDelta(_) => TimeDelta::from_literal(self)?.store(column),
            // A column holds more digits than a `Decimal` does.
            Kind::Decimal { .. } => {
                decimal_digits(self).and_then(|(digits, places)| column.push_scaled(digits, places))
            }
            Kind::Enum(inner) => {
                let label = <&str>::from_literal(self)?;
                let variant = inner.variants.iter().position(|&(name, outside)| label == name || label == outside);
                let variant = variant.ok_or_else(|| {
                    let names: Vec<_> = inner.variants.iter().map(|variant| variant.0).collect();
                    Unfit(format!("`{}` has no variant `{label}`; it has {}", inner.name, names.join(", ")))
                })?;
                (variant as u32).store(column)
            }
            Kind::List(_) | Kind::Map(_) | Kind::Struct(_) => Err(misplaced(self, "a list, a map or a struct")),
        }
    }
}
