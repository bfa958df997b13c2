//! The Rust types that a column can have, and those that can be stored in one.

use std::borrow::Cow;

use bytes::Bytes;
use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};
use rust_decimal::Decimal;

use super::builder::Buffer;
use super::{Builder, Date, Kind, Reader, TimeUnit, Type, Unfit, Values, calendar, cells, decimal};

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

    /// Bits that depend on the cell, if `lend` is one load. The column has at least so many `rows`, which is checked
    /// once for a whole loop.
    #[cfg(not(debug_assertions))]
    #[inline(always)]
    fn some_bits(_column: &Reader<'_>, _rows: usize, _row: usize) -> u64 {
        0
    }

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

        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn lend(column: &$crate::__private::Reader<'_>, row: ::core::primitive::usize) -> Self {
            <Self as $crate::__private::Value>::read(column, row)
        }
    };
}

macro_rules! value {
    ($ty:ty, $kind:expr, read: |$reader:ident, $row:ident| $read:expr, store: |$value:ident, $builder:ident| $store:expr $(, $more:item)?) => {
        #[diagnostic::do_not_recommend]
        impl Value for $ty {
            __owned_value!();
            $($more)?

            fn column_type() -> Type {
                Type::required($kind)
            }

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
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

/// `cells[row]`, which is among the first `rows`. A loop over those then checks no bound, which would keep it scalar.
#[cfg(not(debug_assertions))]
#[inline(always)]
fn among<T: Copy>(cells: &[T], rows: usize, row: usize) -> T {
    let cell = cells[..rows][row];
    // SAFETY: it has just been read.
    unsafe { std::hint::assert_unchecked(row < cells.len()) };
    cell
}

macro_rules! numbers {
    ($($ty:ty: $variant:ident),*) => {$(
        value!($ty, Kind::$variant,
            read: |column, row| match column.values {
                Values::$variant(values) => values[row],
                _ => column.mismatch(),
            },
            store: |value, column| push!(column, $variant(values) => values.push(*value)),
            #[cfg(not(debug_assertions))]
            #[inline(always)]
            fn some_bits(column: &Reader<'_>, rows: usize, row: usize) -> u64 {
                let Values::$variant(values) = column.values else { column.mismatch() };
                let mut bytes = [0; 8];
                bytes[..size_of::<Self>()].copy_from_slice(&among(values, rows, row).to_le_bytes());
                u64::from_le_bytes(bytes)
            }
        );
    )*};
}

numbers!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64, f32: F32, f64: F64);

/// A type that a closure gets from the reader's [`Ready`](super::ready::Ready) cells. `$bits` is for `some_bits`.
macro_rules! ready_value {
    ($ty:ty, $kind:expr, $cells:ident, $bits:expr, read: |$reader:ident, $row:ident| $read:expr) => {
        #[diagnostic::do_not_recommend]
        impl Value for $ty {
            type Borrowed<'a> = Self;
            type Plain = Self;
            type Like<U: Value> = U;

            fn column_type() -> Type {
                Type::required($kind)
            }

            #[inline]
            fn read($reader: &Reader<'_>, $row: usize) -> Self {
                $read
            }

            #[inline]
            fn lend(column: &Reader<'_>, row: usize) -> Self {
                column.ready.$cells[row]
            }

            #[cfg(not(debug_assertions))]
            #[inline(always)]
            fn some_bits(column: &Reader<'_>, rows: usize, row: usize) -> u64 {
                $bits(among(&column.ready.$cells, rows, row)) as u64
            }
        }
    };
}

ready_value!(bool, Kind::Bool, flags, u32::from, read: |column, row| match column.values {
    Values::Bool(values) => values.value(row),
    _ => column.mismatch(),
});
stored_as!(bool, bool, |value, column| push!(column, Bool(values) => values.push(*value)));

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const IN_RANGE: &str = "times are checked as they enter a table";

#[cfg_attr(not(debug_assertions), inline(always))]
fn store_time(seconds: i64, nanos: i64, column: &mut Builder) -> Result<(), Unfit> {
    // Whole microseconds are the usual case, and need no 128-bit arithmetic.
    if nanos % 1000 == 0 && seconds.unsigned_abs() < 1 << 42 && column.push_micros(seconds * 1_000_000 + nanos / 1000) {
        return Ok(());
    }
    store_scaled(i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos), 9, column)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn store_decimal(value: &Decimal, column: &mut Builder) -> Result<(), Unfit> {
    let parts = value.unpack();
    // `Decimal` writes its halves one by one. Read as one word, they would stall until they have reached the cache.
    let size = (std::hint::black_box(parts.mid) as u64) << 32 | parts.lo as u64;
    if parts.hi == 0 && column.push_short(size, parts.negative, parts.scale as u8) {
        return Ok(());
    }
    let size = (parts.hi as i128) << 64 | size as i128;
    store_scaled(if parts.negative { -size } else { size }, parts.scale as u8, column)
}

/// Keeps the rarer cases out of a closure's loop.
#[inline(never)]
fn store_scaled(digits: i128, places: u8, column: &mut Builder) -> Result<(), Unfit> {
    column.push_scaled(digits, places)
}

value!(Timestamp, Kind::Timestamp(TimeUnit::Micros),
    read: |column, row| column.calendar.time(i64::read(column, row), column.places),
    store: |value, column| store_time(calendar::seconds_to(*value), value.timestamp_subsec_nanos().into(), column)
);

value!(NaiveDateTime, Kind::NaiveDateTime(TimeUnit::Micros),
    read: |column, row| Timestamp::read(column, row).naive_utc(),
    store: |value, column| value.and_utc().store(column)
);

value!(TimeDelta, Kind::TimeDelta(TimeUnit::Micros),
    read: |column, row| {
        let (seconds, nanos) = calendar::seconds_and_nanos(i64::read(column, row), column.places);
        TimeDelta::new(seconds, nanos).expect(IN_RANGE)
    },
    store: |value, column| store_time(value.num_seconds(), value.subsec_nanos().into(), column)
);

ready_value!(Date, Kind::Date, dates, |date| chrono::Datelike::year(&date) as u32,
    read: |column, row| column.calendar.day(i32::read(column, row).into()).expect(IN_RANGE)
);
stored_as!(Date, Date, |value, column| calendar::days_to(*value).store(column));

value!(Decimal, Kind::DECIMAL,
    read: |column, row| decimal::read(column, row),
    store: |value, column| store_decimal(value, column)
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

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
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

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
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

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<'a>(column: &Reader<'a>, row: usize) -> Self::Borrowed<'a> {
        if column.ready.valid.is_empty() || column.ready.valid[row] { Some(T::lend(column, row)) } else { None }
    }

    #[cfg(not(debug_assertions))]
    #[inline(always)]
    fn some_bits(column: &Reader<'_>, rows: usize, row: usize) -> u64 {
        let is_valid = column.ready.valid.is_empty() || among(&column.ready.valid, rows, row);
        is_valid as u64 | T::some_bits(column, rows, row)
    }
}

/// An `Option` of an `Option` makes a column with one.
#[diagnostic::do_not_recommend]
impl<V: Store> Store for Option<V> {
    type Column = Option<<V::Column as Value>::Plain>;

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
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
