//! Which types go together, and what each aggregate gives. Each rule is a trait of its own, for the sake of its message.
//!
//! `Name` is a type that the macros name after the column, since a message can only show types.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, TimeDelta};
use rust_decimal::Decimal;

use super::Col;
use crate::columns::{Date, Timestamp};

macro_rules! agreement {
    ($check:ident, $rule:ident, [$(($this:ty, $other:ty)),*], $($diagnostic:tt)*) => {
        #[diagnostic::on_unimplemented($($diagnostic)*)]
        pub trait $rule<Other, Name> {}

        $(
            #[diagnostic::do_not_recommend]
            impl<T, Name> $rule<$other, Name> for $this {}
        )*

        #[inline(always)]
        pub fn $check<Name, T: $rule<Other, Name>, Other>(_: Col<T>, _: Col<Other>) {}
    };
}

agreement!(serves_input, ServesInput, [(T, T), (T, Option<T>)],
    message = "column `{Name}` is `{Self}` in this table, but the pipeline needs `{Other}`",
    label = "`{Name}` is `{Self}` here",
    note = "change the type in the table's header, or convert the column with `.map` or `.fill_null` first"
);

agreement!(serves_output, ServesOutput, [(T, T), (T, Option<T>)],
    message = "the body gives column `{Name}` the type `{Self}`, but the signature says `{Other}`",
    label = "`{Name}` is declared here",
    note = "change the signature, or convert the column with `.map` or `.fill_null`"
);

agreement!(passes_through, PassesThrough, [(T, T), (T, Option<T>)],
    message = "the body changes column `{Name}` from `{Other}` to `{Self}`, but `..` passes it through",
    label = "this keeps `{Name}` as `{Other}`",
    note = "declare it in the result: `{{ {Name}: {Self}, .. }}`"
);

agreement!(is_stated, IsStated, [(T, T), (T, Option<T>)],
    message = "column `{Name}` is `{Self}`, but its type is written as `{Other}`",
    label = "this is not `{Self}`",
    note = "correct the type, or leave it out"
);

agreement!(gives_stated, GivesStated, [(T, T), (T, Option<T>)],
    message = "this gives `{Self}`, but column `{Name}` is declared as `{Other}`",
    label = "expected `{Other}`",
    note = "convert the value, or change the type"
);

agreement!(joins_with, JoinsWith, [(T, T), (T, Option<T>), (Option<T>, T)],
    message = "the join key `{Name}` is `{Self}` on the left, but `{Other}` on the right",
    label = "keys of different types",
    note = "give both sides one type: convert one with `.map` before the join"
);

agreement!(lines_up_with, LinesUpWith, [(T, T), (T, Option<T>), (Option<T>, T)],
    message = "column `{Name}` is `{Self}` in the first table, but `{Other}` in the second",
    label = "`{Name}` is `{Other}` here",
    note = "give both one type: write it in the table's header, or convert the column with `.map`"
);

agreement!(unpivots_with, UnpivotsWith, [(T, T), (T, Option<T>), (Option<T>, T)],
    message = "column `{Name}` is `{Self}`, but the columns listed before it are `{Other}`",
    label = "another type",
    note = "their values go into one column, so convert them to one type with `.map` first"
);

macro_rules! aggregate {
    ($function:ident, $rule:ident, [$($($input:ty),+ => $output:ty);*], $($diagnostic:tt)*) => {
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

        #[inline(always)]
        pub fn $function<T: $rule<Output = U>, U>(_: Col<T>) -> Col<U> {
            Col::new()
        }
    };
}

aggregate!(sum, Sum,
    [i8, i16, i32, i64 => i64; u8, u16, u32, u64 => u64; f32 => f32; f64 => f64; Decimal => Decimal; TimeDelta => TimeDelta],
    message = "`sum` needs a column of numbers, but this one is `{Self}`",
    label = "a column of `{Self}`",
    note = "convert it with `.map` or `.try_map` first, or count rows with `count()`"
);

aggregate!(average, Average,
    [i8, i16, i32, i64, u8, u16, u32, u64, f64 => f64; f32 => f32; Decimal => Decimal; TimeDelta => TimeDelta],
    message = "`mean` and `median` need a column of numbers, but this one is `{Self}`",
    label = "a column of `{Self}`",
    note = "convert it with `.map` or `.try_map` first"
);

aggregate!(stddev, Stddev,
    [i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, Decimal => f64],
    message = "`stddev` needs a column of numbers, but this one is `{Self}`",
    label = "a column of `{Self}`",
    note = "convert it with `.map` or `.try_map` first"
);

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
    ($check:ident, $rule:ident, [$($ty:ty),*], $message:literal) => {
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

        #[inline(always)]
        pub fn $check<T: $rule>(_: Col<T>) {}
    };
}

attribute!(has_decimals, HasDecimals, [Decimal], "`#[schema(decimal(…))]` is for a `Decimal`, but this is `{Self}`");
attribute!(
    has_times,
    HasTimes,
    [Timestamp, NaiveDateTime, TimeDelta],
    "`#[schema(nanos)]` is for a time, but this is `{Self}`"
);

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
