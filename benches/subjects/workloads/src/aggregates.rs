//! Every aggregate, and every type as a key and as a value.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub enum Device {
    Phone,
    Tablet,
    Desktop,
}

#[derive(Schema, Clone, Debug)]
pub struct Cell {
    pub x: i64,
    pub y: i64,
}

macro_rules! sum_by {
    ($($name:ident: [$($key:tt)*]),*) => {
        pipeline! {$(
            fn $name(t: { k: $($key)*, v: i64 }) -> { k: $($key)*, r: i64 } { t.group_by(k).agg(r = sum(v)) }
        )*}
    };
}

sum_by!(
    by_text: [String], by_integer: [i64], by_optional: [Option<i64>], by_float: [f64], by_decimal: [Decimal],
    by_date: [Date], by_time: [Timestamp], by_bool: [bool], by_enum: [Device], by_list: [Vec<i64>], by_struct: [Cell]
);

macro_rules! aggregate {
    ($($name:ident: $function:ident [$($value:tt)*] -> [$($result:tt)*]),*) => {
        pipeline! {$(
            fn $name(t: { k: i64, v: $($value)* }) -> { k: i64, r: $($result)* } { t.group_by(k).agg(r = $function(v)) }
        )*}
    };
}

aggregate!(
    sum_float: sum [f64] -> [f64],
    sum_decimal: sum [Decimal] -> [Decimal],
    sum_optional: sum [Option<i64>] -> [Option<i64>],
    mean_integer: mean [i64] -> [f64],
    max_float: max [f64] -> [f64],
    max_time: max [Timestamp] -> [Timestamp],
    min_text: min [String] -> [String],
    median_float: median [f64] -> [f64],
    stddev_float: stddev [f64] -> [Option<f64>],
    count_distinct_integer: count_distinct [i64] -> [i64],
    count_distinct_text: count_distinct [String] -> [i64],
    collect_integer: collect [i64] -> [Vec<i64>]
);

pipeline! {
    fn by_two_keys(t: { k: String, j: i64, v: i64 }) -> { k: String, j: i64, r: i64 } {
        t.group_by(k, j).agg(r = sum(v))
    }

    fn whole_table(t: { v: i64, x: f64 }) -> { n: i64, total: Option<i64>, least: Option<i64>, average: Option<f64> } {
        t.agg(n = count(), total = sum(v), least = min(v), average = mean(x))
    }

    fn count_if(t: { k: i64, v: i64 }) -> { k: i64, r: i64 } {
        t.group_by(k).agg(r = count().filter(|v| v < 500))
    }

    fn first_and_last(t: { k: i64, v: i64 }) -> { k: i64, a: i64, z: i64 } {
        t.group_by(k).agg(a = first(v), z = last(v))
    }

    fn fold_integer(t: { k: i64, v: i64 }) -> { k: i64, r: i64 } {
        t.group_by(k).agg(r = fold(0, |digest, v| (digest * 31 + v) % 1_000_003))
    }

    fn pivot(t: { k: i64, device: String, v: i64 }) -> { k: i64, phone: Option<i64>, tablet: Option<i64>, desktop: Option<i64> } {
        t.group_by(k).pivot(device in [phone = "Phone", tablet = "Tablet", desktop = "Desktop"], sum(v))
    }
}

crate::in_memory! {
    by_text(t), by_integer(t), by_optional(t), by_float(t), by_decimal(t), by_date(t), by_time(t), by_bool(t),
    by_enum(t), by_list(t), by_struct(t), by_two_keys(t), sum_float(t), sum_decimal(t), sum_optional(t),
    mean_integer(t), max_float(t), max_time(t), min_text(t), median_float(t), stddev_float(t),
    count_distinct_integer(t), count_distinct_text(t), collect_integer(t), whole_table(t), count_if(t),
    first_and_last(t), fold_integer(t), pivot(t),
}
