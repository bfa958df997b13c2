//! The values that a closure mentions. Generated inputs draw on them, to reach its branches.

use std::any::Any;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use rust_decimal::Decimal;

use crate::columns::{Date, Timestamp, scaled};

/// The most items that are taken from one list.
const MOST_ITEMS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Text(String),
    /// Its digits, and how many of them are a fraction.
    Number(i128, u8),
    /// Nanoseconds since 1970.
    Time(i128),
    /// In nanoseconds.
    Duration(i128),
}

#[derive(Clone, Default)]
pub struct Hints {
    /// The closure's literals as the macros write them: each after a letter for its kind, and before a NUL.
    pub written: &'static str,
    /// The values of the variables that it uses.
    pub captured: Vec<Hint>,
}

impl Hints {
    pub fn all(&self) -> impl Iterator<Item = Hint> {
        let written = self.written.split('\0').filter_map(|literal| match literal.split_at_checked(1)? {
            ("t", text) => Some(Hint::Text(text.into())),
            ("n", number) => Hint::number(number),
            (_, nanos) => nanos.parse().ok().map(Hint::Duration),
        });
        written.chain(self.captured.iter().cloned())
    }

    /// Notes `value` if it is of a plain type, or an `Option`, `Vec` or slice of one.
    pub fn capture(&mut self, value: &dyn Any) {
        macro_rules! try_each {
            ($($($ty:ty),+ => $hint:expr;)*) => {$($(
                let (values, hint): (_, fn(&$ty) -> Option<Hint>) = (as_slice::<$ty>(value), $hint);
                for index in 0..values.len().min(MOST_ITEMS) {
                    self.captured.extend(hint(&values[index]));
                }
            )+)*};
        }
        try_each! {
            i64, i32, usize, u32, u64, u8, f64, f32, Decimal => |number| Hint::number(&number.to_string());
            String, &'static str => |text| Some(Hint::Text(text.to_string()));
            Timestamp => |time| Some(Hint::time(time.naive_utc()));
            NaiveDateTime => |time| Some(Hint::time(*time));
            Date => |day| Some(Hint::time(day.and_time(NaiveTime::MIN)));
            TimeDelta => |span| Some(Hint::Duration(nanos(span.num_seconds(), span.subsec_nanos().into())));
        }
    }
}

/// The `T`s in `value`. There are none if it is of another type.
fn as_slice<T: Any>(value: &dyn Any) -> &[T] {
    if let Some(one) = value.downcast_ref::<T>() {
        std::slice::from_ref(one)
    } else if let Some(optional) = value.downcast_ref::<Option<T>>() {
        optional.as_slice()
    } else if let Some(list) = value.downcast_ref::<Vec<T>>() {
        list
    } else if let Some(list) = value.downcast_ref::<&'static [T]>() {
        list
    } else {
        &[]
    }
}

fn nanos(seconds: i64, nanos: i64) -> i128 {
    i128::from(seconds) * 1_000_000_000 + i128::from(nanos)
}

impl Hint {
    pub fn number(text: &str) -> Option<Self> {
        scaled::parse(text).map(|(digits, places)| Self::Number(digits, places))
    }

    pub fn time(time: NaiveDateTime) -> Self {
        Self::Time(nanos(time.and_utc().timestamp(), time.and_utc().timestamp_subsec_nanos().into()))
    }
}
