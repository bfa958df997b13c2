//! Which types go together, and what each aggregate gives. Each rule is a trait of its own, for the sake of its message.
//!
//! `Name` is a type that the macros name after the column, since a message can only show types. The function
//! that applies a rule stands outside the macro that declares it, or rustc would quote all of that in each error.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, TimeDelta};
use rust_decimal::Decimal;

use super::Col;
use crate::columns::{Date, Timestamp};

macro_rules! agreement {
    ($rule:ident, [$(($this:ty, $other:ty)),*], $($diagnostic:tt)*) => {
        #[diagnostic::on_unimplemented($($diagnostic)*)]
        pub trait $rule<Other, Name> {}

        $(
            #[diagnostic::do_not_recommend]
            impl<T, Name> $rule<$other, Name> for $this {}
        )*
    };
}

agreement!(ServesInput, [(T, T), (T, Option<T>)],
    message = "column `{Name}` is `{Self}` in this table, but the pipeline needs `{Other}`",
    label = "`{Name}` is `{Self}` here",
    note = "change the type in the table's header, or convert the column with `.map` or `.fill_null` first"
);

#[inline(always)]
pub fn serves_input<Name, T: ServesInput<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(ServesOutput, [(T, T), (T, Option<T>)],
    message = "the body gives column `{Name}` the type `{Self}`, but the signature says `{Other}`",
    label = "`{Name}` is declared here",
    note = "change the signature, or convert the column with `.map` or `.fill_null`"
);

#[inline(always)]
pub fn serves_output<Name, T: ServesOutput<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(PassesThrough, [(T, T), (T, Option<T>)],
    message = "the body changes column `{Name}` from `{Other}` to `{Self}`, but `..` passes it through",
    label = "this keeps `{Name}` as `{Other}`",
    note = "declare it in the result: `{{ {Name}: {Self}, .. }}`"
);

#[inline(always)]
pub fn passes_through<Name, T: PassesThrough<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(IsStated, [(T, T), (T, Option<T>)],
    message = "column `{Name}` is `{Self}`, but its type is written as `{Other}`",
    label = "this is not `{Self}`",
    note = "correct the type, or leave it out"
);

#[inline(always)]
pub fn is_stated<Name, T: IsStated<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(GivesStated, [(T, T), (T, Option<T>)],
    message = "this gives `{Self}`, but column `{Name}` is declared as `{Other}`",
    label = "expected `{Other}`",
    note = "convert the value, or change the type"
);

#[inline(always)]
pub fn gives_stated<Name, T: GivesStated<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(JoinsWith, [(T, T), (T, Option<T>), (Option<T>, T)],
    message = "the join key `{Name}` is `{Self}` on the left, but `{Other}` on the right",
    label = "keys of different types",
    note = "give both sides one type: convert one with `.map` before the join"
);

#[inline(always)]
pub fn joins_with<Name, T: JoinsWith<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(LinesUpWith, [(T, T), (T, Option<T>), (Option<T>, T)],
    message = "column `{Name}` is `{Self}` in the first table, but `{Other}` in the second",
    label = "`{Name}` is `{Other}` here",
    note = "give both one type: write it in the table's header, or convert the column with `.map`"
);

#[inline(always)]
pub fn lines_up_with<Name, T: LinesUpWith<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

agreement!(UnpivotsWith, [(T, T), (T, Option<T>), (Option<T>, T)],
    message = "column `{Name}` is `{Self}`, but the columns listed before it are `{Other}`",
    label = "another type",
    note = "their values go into one column, so convert them to one type with `.map` first"
);

#[inline(always)]
pub fn unpivots_with<Name, T: UnpivotsWith<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}

macro_rules! aggregate {
    ($rule:ident, [$($($input:ty),+ => $output:ty);*], $($diagnostic:tt)*) => {
        #[diagnostic::on_unimplemented($($diagnostic)*)]
        pub trait $rule {
            type Output;
        }

        $($(
            #[diagnostic::do_not_recommend]
            impl $rule for $input {
                type Output = $output;
            }
        )+)*

        #[diagnostic::do_not_recommend]
        impl<T: $rule> $rule for Option<T> {
            type Output = Option<T::Output>;
        }
    };
}

aggregate!(Sum,
    [i8, i16, i32, i64 => i64; u8, u16, u32, u64 => u64; f32 => f32; f64 => f64; Decimal => Decimal; TimeDelta => TimeDelta],
    message = "`sum` needs a column of numbers, but this one is `{Self}`",
    label = "a column of `{Self}`",
    note = "convert it with `.map` or `.try_map` first, or count rows with `count()`"
);

#[inline(always)]
pub fn sum<T: Sum<Output = U>, U>(_: Col<T>) -> Col<U> {
    Col::new()
}

aggregate!(Average,
    [i8, i16, i32, i64, u8, u16, u32, u64, f64 => f64; f32 => f32; Decimal => Decimal; TimeDelta => TimeDelta],
    message = "`mean` and `median` need a column of numbers, but this one is `{Self}`",
    label = "a column of `{Self}`",
    note = "convert it with `.map` or `.try_map` first"
);

#[inline(always)]
pub fn average<T: Average<Output = U>, U>(_: Col<T>) -> Col<U> {
    Col::new()
}

aggregate!(Stddev,
    [i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, Decimal => f64],
    message = "`stddev` needs a column of numbers, but this one is `{Self}`",
    label = "a column of `{Self}`",
    note = "convert it with `.map` or `.try_map` first"
);

#[inline(always)]
pub fn stddev<T: Stddev<Output = U>, U>(_: Col<T>) -> Col<U> {
    Col::new()
}

/// A column whose values a pivot can list by bare names.
#[diagnostic::on_unimplemented(
    message = "a bare name in a pivot stands for text, but the column is `{Self}`",
    label = "give this a value",
    note = "write `name = value`, as in `[small = 1, large = 2]`"
)]
pub trait Labelled {}

impl Labelled for String {}
#[diagnostic::do_not_recommend]
impl<T: Labelled> Labelled for Option<T> {}

/// A number of rows.
#[diagnostic::on_unimplemented(
    message = "a number of rows is an integer, but this is `{Self}`",
    label = "not an integer"
)]
pub trait RowCount {
    /// `None` if it is negative.
    fn rows(self) -> Option<usize>;
}

macro_rules! row_counts {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl RowCount for $ty {
            fn rows(self) -> Option<usize> {
                (self as i128 >= 0).then(|| usize::try_from(self).unwrap_or(usize::MAX))
            }
        }
    )*};
}

row_counts!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

pub fn row_count(rows: impl RowCount) -> Option<usize> {
    rows.rows()
}

macro_rules! attribute {
    ($rule:ident, [$($ty:ty),*], $message:literal) => {
        #[diagnostic::on_unimplemented(message = $message, label = "remove the attribute, or change the type")]
        pub trait $rule {}

        $(
            #[diagnostic::do_not_recommend]
            impl $rule for $ty {}
        )*
        #[diagnostic::do_not_recommend]
        impl<T: $rule> $rule for Option<T> {}
        #[diagnostic::do_not_recommend]
        impl<T: $rule> $rule for Vec<T> {}
        #[diagnostic::do_not_recommend]
        impl<K, V: $rule> $rule for BTreeMap<K, V> {}
    };
}

attribute!(HasDecimals, [Decimal], "`#[schema(decimal(…))]` is for a `Decimal`, but this is `{Self}`");

#[inline(always)]
pub fn has_decimals<T: HasDecimals>(_: Col<T>) {}

attribute!(HasTimes, [Timestamp, NaiveDateTime, TimeDelta], "`#[schema(nanos)]` is for a time, but this is `{Self}`");

#[inline(always)]
pub fn has_times<T: HasTimes>(_: Col<T>) {}

#[diagnostic::on_unimplemented(
    message = "a range is of numbers, dates or times, but this is `{Self}`",
    label = "has no range",
    note = "list its values, as in `in [\"a\", \"b\"]`, or give a proptest strategy"
)]
pub trait HasRanges {}

macro_rules! ranges {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl HasRanges for $ty {}
    )*};
}

ranges!(i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64, Decimal, Date, Timestamp, NaiveDateTime, TimeDelta);

#[diagnostic::do_not_recommend]
impl<T: HasRanges> HasRanges for Option<T> {}

#[inline(always)]
pub fn has_ranges<T: HasRanges>(_: Col<T>) {}
