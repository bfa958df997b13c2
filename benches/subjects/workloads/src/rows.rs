//! Every row-wise step, and every type into and out of a closure.

use pipeline_test::prelude::*;

use crate::aggregates::{Cell, Device};
use crate::{Inputs, Job};

#[derive(Schema, Clone, Debug)]
struct Item {
    a: i64,
    x: f64,
    s: String,
}

#[derive(Schema, Clone, Debug)]
struct Line {
    shipped: Date,
    discount: f64,
    quantity: f64,
    price: f64,
}

macro_rules! map {
    ($($name:ident: [$($from:tt)*] -> [$($to:tt)*] = [$($closure:tt)*]),* $(,)?) => {
        pipeline! {$(
            fn $name(t: { v: $($from)* }) -> { r: $($to)* } { t.map(r = $($closure)*).select(r) }
        )*}
    };
}

map!(
    map_optional: [Option<i64>] -> [Option<i64>] = [|v| v.map(|v| v + 1)],
    map_bool: [bool] -> [bool] = [|v| !v],
    upper_case: [String] -> [String] = [|v| v.to_ascii_uppercase()],
    substring: [String] -> [String] = [|v| &v[8..]],
    search: [String] -> [bool] = [|v| v.contains("/77")],
    map_decimal: [Decimal] -> [Decimal] = [|v| v * Decimal::new(15, 1)],
    year: [Date] -> [i32] = [|v| v.year()],
    next_week: [Date] -> [Date] = [|v| v + TimeDelta::days(7)],
    hour: [Timestamp] -> [u32] = [|v| v.hour()],
    next_hour: [Timestamp] -> [Timestamp] = [|v| v + TimeDelta::hours(1)],
    from_list: [Vec<i64>] -> [i64] = [|v| v.iter().sum::<i64>()],
    to_list: [i64] -> [Vec<i64>] = [|v| [v, v + 1]],
    map_struct: [Cell] -> [Cell] = [|v| Cell { x: v.x + v.y, y: v.x - v.y }],
    map_enum: [Device] -> [Device] = [|v| if matches!(v, Device::Desktop) { Device::Desktop } else { Device::Phone }],
);

macro_rules! filter {
    ($($name:ident: $below:literal),*) => {
        pipeline! {$(
            fn $name(t: Table<Item>) -> Table<Item> { t.filter(|a| a < $below) }
        )*}
    };
}

filter!(keep_few: 10, keep_half: 500, keep_most: 990, keep_all: 1000);

pipeline! {
    fn q6_floats(t: Table<Line>, from: Date, to: Date, least: f64, most: f64) -> { revenue: Option<f64> } {
        t.filter(|shipped, discount, quantity| {
            shipped >= from && shipped < to && discount >= least && discount <= most && quantity < 24.0
        })
        .pipe(revenue)
    }

    fn q6_ranges(t: Table<Line>, from: Date, to: Date) -> { revenue: Option<f64> } {
        t.filter(|shipped, discount, quantity| {
            (from..to).contains(&shipped) && (0.05..=0.07).contains(&discount) && quantity < 24.0
        })
        .pipe(revenue)
    }

    fn revenue(t: { price: f64, discount: f64 }) -> { revenue: Option<f64> } {
        t.map(revenue = |price, discount| price * discount).agg(revenue = sum(revenue))
    }

    fn map_numbers(t: { a: i64, x: f64 }) -> { r: f64 } { t.map(r = |a, x| x * 2.0 + a as f64).select(r) }

    fn parse(t: { v: String }) -> { r: i64 } { t.try_map(r = |v| v.parse::<i64>()).select(r) }

    fn trap(t: { v: String }) -> { r: i64 } {
        flow (kept, _rejected) = t.try_map(r = |v| v.parse::<i64>()).trap();
        kept.select(r)
    }

    fn split(t: { v: String }) -> { r: String } { t.flat_map(r = |v| v.split('/')).select(r) }

    fn explode(t: { v: Vec<i64>, a: i64 }) -> { r: i64, a: i64 } { t.flat_map(r = |v| v).select(r, a) }

    fn check(t: { a: i64, x: f64 }) -> { n: i64 } { t.assert(|a, x| a as f64 != x).agg(n = count()) }

    fn fill_integer(t: { v: Option<i64> }) -> { v: i64 } { t.fill_null(v = 0) }

    fn fill_text(t: { v: Option<String> }) -> { v: String } { t.fill_null(v = "none") }
}

mod tables {
    use super::*;

    crate::in_memory! {
        map_optional(t), map_bool(t), upper_case(t), substring(t), search(t), map_decimal(t), year(t), next_week(t),
        hour(t), next_hour(t), from_list(t), to_list(t), map_struct(t), map_enum(t), keep_few(t), keep_half(t),
        keep_most(t), map_numbers(t), parse(t), trap(t), split(t), explode(t), check(t), fill_integer(t), fill_text(t),
    }
}

pub fn job(name: &str, inputs: &Inputs) -> Option<Job> {
    let new_year = |year| Date::from_ymd_opt(year, 1, 1).expect("each year has that day");
    match name {
        "q6_floats" => Some(crate::collect(q6_floats(inputs.table("t"), new_year(2026), new_year(2027), 0.05, 0.07))),
        "q6_ranges" => Some(crate::collect(q6_ranges(inputs.table("t"), new_year(2026), new_year(2027)))),
        "typed_rows" => {
            let table = keep_all(inputs.table("t"));
            Some(Box::new(move || Ok(keep_all(table.rows::<Item>()?).batches_with_views()?)))
        }
        _ => tables::job(name, inputs),
    }
}
