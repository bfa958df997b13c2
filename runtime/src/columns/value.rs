//! The Rust types that a column can have, and those that can be stored in one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytes::Bytes;
use chrono::{DateTime, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use rust_decimal::Decimal;

use super::builder::Buffer;
use super::{Builder, Date, Kind, Reader, TimeUnit, Type, Unfit, Values, cells, decimal};

/// `Timestamp` is an instant, in UTC.
pub type Timestamp = DateTime<Utc>;

/// A column's type. `#[derive(Schema)]` implements it for a struct or a unit enum.
#[diagnostic::on_unimplemented(
    message = "a column cannot have the type `{Self}`",
    label = "not a column type",
    note = "a column is a bool, an integer, a float, String, Bytes, Decimal, Date, Timestamp, NaiveDateTime, \
            TimeDelta, a type with `#[derive(Schema)]`, or an Option, Vec or BTreeMap of those"
)]
pub trait Value: Sized + Store<Column = Self> + 'static {
    /// What a closure gets.
    type Borrowed<'a>;
    /// This type without its `Option`.
    type Plain: Value<Plain = Self::Plain>;
    /// `U`, in an `Option` if this type is one.
    type Like<U: Value>: Value;

    fn column_type() -> Type;
    fn read(column: &Reader<'_>, row: usize) -> Self;
    fn lend<'a>(column: &Reader<'a>, row: usize) -> Self::Borrowed<'a>;

    #[inline]
    fn write(&self, column: &mut Builder) -> Result<(), Unfit> {
        self.store(column)
    }
}

/// What a closure may return.
#[diagnostic::on_unimplemented(
    message = "a column cannot hold `{Self}`",
    label = "this gives `{Self}`",
    note = "a column holds a bool, a number, text, bytes, a Decimal, a date or time, a type with \
            `#[derive(Schema)]`, or an Option, Vec or BTreeMap of those",
    note = "for a `Result` use `.try_map`, for an iterator `.flat_map`, and for a tuple `(a, b) = |…| …`"
)]
pub trait Store {
    /// The type of the column that it makes.
    type Column: Value;

    fn store(&self, column: &mut Builder) -> Result<(), Unfit>;
}

/// The items of a [`Value`] that is no `Option` and that a closure gets by value.
#[doc(hidden)]
#[macro_export]
macro_rules! __owned_value {
    () => {
        type Borrowed<'a> = Self;
        type Plain = Self;
        type Like<U: $crate::__private::Value> = U;

        #[inline]
        fn lend(column: &$crate::__private::Reader<'_>, row: ::core::primitive::usize) -> Self {
            <Self as $crate::__private::Value>::read(column, row)
        }
    };
}

macro_rules! value {
    ($ty:ty, $kind:expr, read: |$reader:ident, $row:ident| $read:expr, store: |$value:ident, $builder:ident| $store:expr) => {
        #[diagnostic::do_not_recommend]
        impl Value for $ty {
            __owned_value!();

            fn column_type() -> Type {
                Type::required($kind)
            }

            #[inline]
            fn read($reader: &Reader<'_>, $row: usize) -> Self {
                $read
            }
        }

        stored_as!($ty, $ty, |$value, $builder| $store);
    };
}

macro_rules! stored_as {
    ($ty:ty, $column:ty, |$value:ident, $builder:ident| $store:expr) => {
        #[diagnostic::do_not_recommend]
        impl Store for $ty {
            type Column = $column;

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn store(&self, $builder: &mut Builder) -> Result<(), Unfit> {
                let $value = self;
                $store
            }
        }
    };
}

/// Runs `$push` on the builder's buffer, which is a `$variant`.
macro_rules! push {
    ($builder:ident, $variant:ident($values:ident) => $push:expr) => {{
        let Buffer::$variant($values) = &mut $builder.values else { $builder.mismatch() };
        $push;
        Ok(())
    }};
}

/// Reads `cell` here and now. Left to itself the optimiser moves the read into the branches of a closure's `&&`, and
/// must then keep branches that the processor cannot foresee.
#[cfg(not(debug_assertions))]
#[inline(always)]
fn loaded<T: Copy>(cell: &T) -> T {
    // SAFETY: a reference is valid to read.
    unsafe { std::ptr::read_volatile(cell) }
}

macro_rules! numbers {
    ($($ty:ty: $variant:ident),*) => {$(
        value!($ty, Kind::$variant,
            read: |column, row| match column.values {
                #[cfg(debug_assertions)]
                Values::$variant(values) => values[row],
                #[cfg(not(debug_assertions))]
                Values::$variant(values) => loaded(&values[row]),
                _ => column.mismatch(),
            },
            store: |value, column| push!(column, $variant(values) => values.push(*value))
        );
    )*};
}

numbers!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64, f32: F32, f64: F64);

value!(bool, Kind::Bool,
    read: |column, row| match column.values {
        Values::Bool(values) => values.value(row),
        _ => column.mismatch(),
    },
    store: |value, column| push!(column, Bool(values) => values.push(*value))
);

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const IN_RANGE: &str = "times are checked as they enter a table";

/// The whole seconds of a time, and the nanoseconds after them.
#[cfg_attr(not(debug_assertions), inline)]
fn seconds_and_nanos(column: &Reader<'_>, row: usize) -> (i64, u32) {
    let ticks = i64::read(column, row);
    match column.ty.kind.places() {
        6 => (ticks.div_euclid(1_000_000), ticks.rem_euclid(1_000_000) as u32 * 1000),
        _ => (ticks.div_euclid(1_000_000_000), ticks.rem_euclid(1_000_000_000) as u32),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn store_time(seconds: i64, nanos: i64, column: &mut Builder) -> Result<(), Unfit> {
    // Whole microseconds are the usual case, and need no 128-bit arithmetic.
    if nanos % 1000 == 0 && seconds.unsigned_abs() < 1 << 42 && column.push_micros(seconds * 1_000_000 + nanos / 1000) {
        return Ok(());
    }
    store_nanos(i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos), column)
}

fn store_nanos(nanos: i128, column: &mut Builder) -> Result<(), Unfit> {
    column.push_scaled(nanos, 9)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn time(column: &Reader<'_>, row: usize) -> Timestamp {
    const SECONDS_PER_DAY: i64 = 86_400;
    let (seconds, nanos) = seconds_and_nanos(column, row);
    let clock = NaiveTime::from_num_seconds_from_midnight_opt(seconds.rem_euclid(SECONDS_PER_DAY) as u32, nanos);
    match (column.calendar.day(seconds.div_euclid(SECONDS_PER_DAY)), clock) {
        (Some(day), Some(clock)) => day.and_time(clock).and_utc(),
        // The last representable instant rounds up to a second that chrono does not have.
        _ => Timestamp::MAX_UTC,
    }
}

value!(Timestamp, Kind::Timestamp(TimeUnit::Micros),
    read: |column, row| time(column, row),
    store: |value, column| store_time(value.timestamp(), value.timestamp_subsec_nanos().into(), column)
);

value!(NaiveDateTime, Kind::NaiveDateTime(TimeUnit::Micros),
    read: |column, row| Timestamp::read(column, row).naive_utc(),
    store: |value, column| value.and_utc().store(column)
);

value!(TimeDelta, Kind::TimeDelta(TimeUnit::Micros),
    read: |column, row| {
        let (seconds, nanos) = seconds_and_nanos(column, row);
        TimeDelta::new(seconds, nanos).expect(IN_RANGE)
    },
    store: |value, column| store_time(value.num_seconds(), value.subsec_nanos().into(), column)
);

value!(Date, Kind::Date,
    read: |column, row| column.calendar.day(i32::read(column, row).into()).expect(IN_RANGE),
    store: |value, column| value.to_epoch_days().store(column)
);

value!(Decimal, Kind::DECIMAL,
    read: |column, row| decimal::read(column, row),
    store: |value, column| column.push_scaled(value.mantissa(), value.scale() as u8)
);

macro_rules! borrowed_value {
    ($ty:ty, $borrowed:ty, $kind:ident, $variant:ident, $own:expr) => {
        #[diagnostic::do_not_recommend]
        impl Value for $ty {
            type Borrowed<'a> = &'a $borrowed;
            type Plain = Self;
            type Like<U: Value> = U;

            fn column_type() -> Type {
                Type::required(Kind::$kind)
            }

            #[cfg_attr(not(debug_assertions), inline)]
            fn read(column: &Reader<'_>, row: usize) -> Self {
                $own(Self::lend(column, row))
            }

            #[inline]
            fn lend<'a>(column: &Reader<'a>, row: usize) -> &'a $borrowed {
                match column.values {
                    Values::$variant(values) => cells::cell(values, row),
                    _ => column.mismatch(),
                }
            }
        }

        stored_as!($borrowed, $ty, |value, column| push!(column, $variant(values) => values.push(value.as_ref())));
        stored_as!($ty, $ty, |value, column| (**value).store(column));
        stored_as!(Cow<'_, $borrowed>, $ty, |value, column| (**value).store(column));
    };
}

borrowed_value!(String, str, String, Text, str::to_owned);
borrowed_value!(Bytes, [u8], Bytes, Bytes, Bytes::copy_from_slice);

stored_as!(char, String, |value, column| value.encode_utf8(&mut [0; 4]).store(column));
stored_as!(isize, i64, |value, column| (*value as i64).store(column));
stored_as!(usize, i64, |value, column| match i64::try_from(*value) {
    Ok(value) => value.store(column),
    Err(_) => Err(Unfit(format!("overflow: {value} does not fit in i64"))),
});

#[diagnostic::do_not_recommend]
impl<V: Store + ?Sized> Store for &V {
    type Column = V::Column;

    #[inline]
    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        V::store(self, column)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value<Plain = T>> Value for Option<T> {
    type Borrowed<'a> = Option<T::Borrowed<'a>>;
    type Plain = T;
    type Like<U: Value> = Option<U::Plain>;

    fn column_type() -> Type {
        T::column_type().optional()
    }

    #[inline]
    fn read(column: &Reader<'_>, row: usize) -> Self {
        if column.is_null(row) { None } else { Some(T::read(column, row)) }
    }

    #[inline]
    fn lend<'a>(column: &Reader<'a>, row: usize) -> Self::Borrowed<'a> {
        if column.is_null(row) { None } else { Some(T::lend(column, row)) }
    }
}

/// An `Option` of an `Option` makes a column with one.
#[diagnostic::do_not_recommend]
impl<V: Store> Store for Option<V> {
    type Column = Option<<V::Column as Value>::Plain>;

    #[inline]
    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        match self {
            Some(value) => value.store(column),
            None => {
                column.push_null();
                Ok(())
            }
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value> Value for Vec<T> {
    __owned_value!();

    fn column_type() -> Type {
        Type::list(T::column_type())
    }

    #[inline]
    fn read(column: &Reader<'_>, row: usize) -> Self {
        let (items, range) = column.items(row);
        let mut list = Self::with_capacity(range.len());
        for item in range {
            list.push(T::read(items, item));
        }
        list
    }
}

#[inline]
fn store_list<V: Store>(items: &[V], column: &mut Builder) -> Result<(), Unfit> {
    let stored = column.items();
    for item in items {
        item.store(stored)?;
    }
    column.end_list()
}

#[diagnostic::do_not_recommend]
impl<V: Store> Store for Vec<V> {
    type Column = Vec<V::Column>;

    #[inline]
    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        store_list(self, column)
    }
}

#[diagnostic::do_not_recommend]
impl<V: Store, const N: usize> Store for [V; N] {
    type Column = Vec<V::Column>;

    #[inline]
    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        store_list(self, column)
    }
}

#[diagnostic::do_not_recommend]
impl<K: Value + Ord, V: Value> Value for BTreeMap<K, V> {
    __owned_value!();

    fn column_type() -> Type {
        Type::map(K::column_type(), V::column_type())
    }

    fn read(column: &Reader<'_>, row: usize) -> Self {
        let (entries, range) = column.items(row);
        range.map(|entry| (K::read(&entries.fields()[0], entry), V::read(&entries.fields()[1], entry))).collect()
    }
}

#[diagnostic::do_not_recommend]
impl<K: Store<Column: Ord>, V: Store> Store for BTreeMap<K, V> {
    type Column = BTreeMap<K::Column, V::Column>;

    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        for (key, value) in self {
            key.store(&mut column.items().fields()[0])?;
            value.store(&mut column.items().fields()[1])?;
        }
        column.end_list()
    }
}
