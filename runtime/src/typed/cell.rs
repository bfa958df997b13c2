//! Which types take which literals. There is a trait for each kind of token, so that each error is in our words.
//!
//! A literal in a table becomes a [`Cell`], which is `Copy` and quick to compile. Anywhere else it becomes a value.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;

use bytes::Bytes;
use chrono::{NaiveDateTime, TimeDelta};
use rust_decimal::Decimal;

use super::{Col, FromLiteral, Labelled, Literal};
use crate::columns::{Date, Timestamp};

/// A literal that has been checked against its column's type.
pub struct Cell<T>(pub Literal, pub Col<T>);

#[track_caller]
fn value<T: FromLiteral>(literal: Literal) -> T {
    match T::from_literal(literal) {
        Ok(value) => value,
        Err(unfit) => panic!("{}: {unfit}", std::panic::Location::caller()),
    }
}

// The functions that these traits bound stand outside the macro, or rustc would quote all of it in each error.
macro_rules! literal_kind {
    (
        $in_cell:ident = $cell_message:literal,
        $takes:ident = $value_message:literal, $note:literal, [$($ty:ty),*]
    ) => {
        #[diagnostic::on_unimplemented(message = $value_message, label = "expected `{Self}`", note = $note)]
        pub trait $takes: FromLiteral {}

        $(
            #[diagnostic::do_not_recommend]
            impl $takes for $ty {}
        )*

        #[diagnostic::do_not_recommend]
        impl<T: $takes> $takes for Option<T> {}

        #[diagnostic::on_unimplemented(message = $cell_message, label = "expected `{Self}`", note = $note)]
        pub trait $in_cell {}

        #[diagnostic::do_not_recommend]
        impl<T: $takes> $in_cell for T {}
    };
}

literal_kind!(
    TextCell = "this cell is text, but its column is `{Self}`",
    TakesText = "this is text, but `{Self}` is needed here",
    "only text, dates and times are written in quotes",
    [String, &str, Date, Timestamp, NaiveDateTime]
);

pub fn text<T: TextCell>(column: Col<T>, token: &'static str) -> Cell<T> {
    Cell(Literal::Text(token), column)
}

#[track_caller]
pub fn text_value<T: TakesText>(token: &'static str) -> T {
    value(Literal::Text(token))
}

literal_kind!(
    FractionCell = "this cell is a fraction, but its column is `{Self}`",
    TakesFraction = "this is a fraction, but `{Self}` is needed here",
    "a fraction needs the type `f64`, `f32` or `Decimal`; text goes in quotes",
    [f32, f64, Decimal]
);

pub fn fraction<T: FractionCell>(column: Col<T>, token: &'static str) -> Cell<T> {
    Cell(Literal::Fraction(token), column)
}

#[track_caller]
pub fn fraction_value<T: TakesFraction>(token: &'static str) -> T {
    value(Literal::Fraction(token))
}

literal_kind!(
    BoolCell = "this cell is a `bool`, but its column is `{Self}`",
    TakesBool = "this is a `bool`, but `{Self}` is needed here",
    "write a value of that type, or make the type `bool`",
    [bool]
);

pub fn boolean<T: BoolCell>(column: Col<T>, token: bool) -> Cell<T> {
    Cell(Literal::Bool(token), column)
}

#[track_caller]
pub fn boolean_value<T: TakesBool>(token: bool) -> T {
    value(Literal::Bool(token))
}

literal_kind!(
    BytesCell = "this cell is bytes, but its column is `{Self}`",
    TakesBytes = "this is bytes, but `{Self}` is needed here",
    "leave out the `b` for text, or make the type `Bytes`",
    [Bytes, &[u8]]
);

pub fn bytes<T: BytesCell>(column: Col<T>, token: &'static [u8]) -> Cell<T> {
    Cell(Literal::Bytes(token), column)
}

#[track_caller]
pub fn bytes_value<T: TakesBytes>(token: &'static [u8]) -> T {
    value(Literal::Bytes(token))
}

literal_kind!(
    DurationCell = "this cell is a duration, but its column is `{Self}`",
    TakesDuration = "this is a duration, but `{Self}` is needed here",
    "a duration needs the type `TimeDelta`",
    [TimeDelta]
);

pub fn duration<T: DurationCell>(column: Col<T>, token: i128) -> Cell<T> {
    Cell(Literal::Duration(token), column)
}

#[track_caller]
pub fn duration_value<T: TakesDuration>(token: i128) -> T {
    value(Literal::Duration(token))
}

/// An integer is passed as the user's own token, so that rustc refuses `300` for a `u8`.
#[diagnostic::on_unimplemented(
    message = "this is a number, but `{Self}` is needed here",
    label = "expected `{Self}`",
    note = "text, dates and times go in quotes, and a duration has a unit, as in `30s`"
)]
pub trait TakesInteger: FromLiteral {
    type Token;

    fn widen(token: Self::Token) -> i128;
}

macro_rules! takes_integer {
    ($($ty:ty: $token:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl TakesInteger for $ty {
            type Token = $token;

            fn widen(token: $token) -> i128 {
                token as i128
            }
        }
    )*};
}

takes_integer!(i8: i8, i16: i16, i32: i32, i64: i64, i128: i128, isize: isize, f32: i128, f64: i128, Decimal: i128);
takes_integer!(u8: u8, u16: u16, u32: u32, u64: u64, u128: u128, usize: usize);

#[diagnostic::do_not_recommend]
impl<T: TakesInteger> TakesInteger for Option<T> {
    type Token = T::Token;

    fn widen(token: T::Token) -> i128 {
        T::widen(token)
    }
}

#[diagnostic::on_unimplemented(
    message = "this cell is a number, but its column is `{Self}`",
    label = "expected `{Self}`",
    note = "text, dates and times go in quotes, and a duration has a unit, as in `30s`"
)]
pub trait IntegerCell {
    type Token;

    fn widen(token: Self::Token) -> i128;
}

#[diagnostic::do_not_recommend]
impl<T: TakesInteger> IntegerCell for T {
    type Token = T::Token;

    fn widen(token: T::Token) -> i128 {
        <T as TakesInteger>::widen(token)
    }
}

pub fn integer<T: IntegerCell<Token = N>, N>(column: Col<T>, token: N) -> Cell<T> {
    Cell(Literal::Integer(T::widen(token)), column)
}

#[diagnostic::on_unimplemented(
    message = "this cell is a negative number, but its column is `{Self}`",
    label = "expected `{Self}`",
    note = "a negative number needs a type such as `i64`, `f64` or `Decimal`"
)]
pub trait NegativeCell {
    type Token: Into<i128>;
}

macro_rules! negative_cells {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl NegativeCell for $ty {
            type Token = <$ty as TakesInteger>::Token;
        }
    )*};
}

negative_cells!(i8, i16, i32, i64, f32, f64, Decimal);

#[diagnostic::do_not_recommend]
impl<T: NegativeCell> NegativeCell for Option<T> {
    type Token = T::Token;
}

pub fn negative<T: NegativeCell<Token = N>, N: Into<i128>>(column: Col<T>, token: N) -> Cell<T> {
    Cell(Literal::Integer(token.into()), column)
}

#[track_caller]
pub fn integer_value<T: TakesInteger<Token = N>, N>(token: N) -> T {
    value(Literal::Integer(T::widen(token)))
}

#[diagnostic::on_unimplemented(
    message = "`null` needs an `Option`, but the type here is `{Self}`",
    label = "`{Self}` cannot be null",
    note = "declare the column as `Option<{Self}>`, or write a value"
)]
pub trait TakesNull: Default {}

#[diagnostic::do_not_recommend]
impl<T> TakesNull for Option<T> {}

pub fn null<T: TakesNull>(column: Col<T>) -> Cell<T> {
    Cell(Literal::Null, column)
}

pub fn null_value<T: TakesNull>() -> T {
    T::default()
}

pub fn anything<T>(column: Col<T>) -> Cell<T> {
    Cell(Literal::Anything, column)
}

/// A bare name in a pivot's list.
pub fn label<T: Labelled>(column: Col<T>, name: &'static str) -> Cell<T> {
    Cell(Literal::Text(name), column)
}

#[diagnostic::on_unimplemented(
    message = "this is a list, but `{Self}` is needed here",
    label = "expected `{Self}`",
    note = "a list needs a `Vec` type"
)]
pub trait TakesList {
    type Item;

    fn from_items(items: Vec<Self::Item>) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "this is a map, but `{Self}` is needed here",
    label = "expected `{Self}`",
    note = "a map needs a `BTreeMap` type"
)]
pub trait TakesMap {
    type Item;

    fn from_items(items: Vec<Self::Item>) -> Self;
}

macro_rules! collections {
    ($takes:ident: $([$($generics:tt)*] $collection:ty, $item:ty);*) => {
        $(
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> $takes for $collection {
                type Item = $item;

                #[track_caller]
                fn from_items(items: Vec<$item>) -> Self {
                    let written = items.len();
                    let collection: Self = items.into_iter().collect();
                    assert!(collection.len() == written, "{}: a key is written twice", std::panic::Location::caller());
                    collection
                }
            }
        )*

        #[diagnostic::do_not_recommend]
        impl<C: $takes> $takes for Option<C> {
            type Item = C::Item;

            #[track_caller]
            fn from_items(items: Vec<C::Item>) -> Self {
                Some(C::from_items(items))
            }
        }
    };
}

collections!(TakesList: [T] Vec<T>, T; [T: Ord] BTreeSet<T>, T; [T: Eq + Hash] HashSet<T>, T);
collections!(TakesMap: [K: Ord, V] BTreeMap<K, V>, (K, V); [K: Eq + Hash, V] HashMap<K, V>, (K, V));

#[diagnostic::do_not_recommend]
impl<T, const N: usize> TakesList for [T; N] {
    type Item = T;

    #[track_caller]
    fn from_items(items: Vec<T>) -> Self {
        let Ok(array) = items.try_into() else { panic!("{}: {N} items are needed", std::panic::Location::caller()) };
        array
    }
}

#[track_caller]
pub fn list<C: TakesList<Item = T>, T, const N: usize>(items: [T; N]) -> C {
    C::from_items(items.into())
}

#[track_caller]
pub fn map<C: TakesMap<Item = T>, T, const N: usize>(entries: [T; N]) -> C {
    C::from_items(entries.into())
}

/// Which Rust expressions serve for a type.
#[diagnostic::on_unimplemented(
    message = "this is `{V}`, but the column or field is `{Self}`",
    label = "expected `{Self}`",
    note = "convert the value, or change the declared type"
)]
pub trait Accepts<V> {
    fn accept(value: V) -> Self;
}

macro_rules! accepts {
    ($([$($generics:tt)*] $ty:ty, |$value:ident: $from:ty| $convert:expr);*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Accepts<$from> for $ty {
            fn accept($value: $from) -> Self {
                $convert
            }
        }
    )*};
}

accepts! {
    [T] T, |value: T| value;
    [T] Option<T>, |value: T| Some(value);
    [] String, |text: &str| text.into();
    [] String, |text: &String| text.clone();
    [] Option<String>, |text: &str| Some(text.into());
    [] Option<String>, |text: Option<&str>| text.map(String::from);
    [] Bytes, |bytes: &[u8]| Bytes::copy_from_slice(bytes);
    [] Option<Bytes>, |bytes: &[u8]| Some(Bytes::copy_from_slice(bytes))
}

pub fn accept<T: Accepts<V>, V>(value: V) -> T {
    T::accept(value)
}

/// A variable that stands alone as a cell or an argument, and may stand in others too.
pub fn copy<T: Clone>(value: &T) -> T {
    value.clone()
}

/// Which of a parameter's `count` values the combination `case` has.
pub fn choice(case: usize, stride: usize, count: usize) -> usize {
    case / stride % count
}
