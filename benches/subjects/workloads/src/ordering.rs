//! Sorts, limits, `distinct` and `over`.

use pipeline_test::prelude::*;

macro_rules! sort_by {
    ($($name:ident: $key:ident),*) => {
        pipeline! {$(
            fn $name(t: { k: $key, v: i64 }) -> { k: $key, v: i64 } { t.sort_by(k) }
        )*}
    };
}

sort_by!(sort_integer: i64, sort_float: f64, sort_text: String, sort_decimal: Decimal);

pipeline! {
    fn sort_several(t: { k: String, j: Option<i64>, v: i64 }) -> { .. } { t.sort_by(k, desc(j), v) }

    fn top(t: { k: i64, v: i64 }) -> { .. } { t.sort_by(desc(k)).limit(100) }

    fn top_of_each(t: { k: i64, at: i64 }) -> { .. } { t.group_by(k).sort_by(desc(at)).limit(3) }

    fn distinct_rows(t: { k: String, v: i64 }) -> { k: String, v: i64 } { t.distinct() }

    fn distinct_keys(t: { k: i64, at: i64 }) -> { .. } { t.distinct(k) }

    fn over_number(t: { k: i64, at: i64, v: i64 }) -> { r: i64, .. } { t.group_by(k).sort_by(at).over(r = number()) }

    fn over_lag(t: { k: i64, at: i64, v: i64 }) -> { r: Option<i64>, .. } { t.group_by(k).sort_by(at).over(r = lag(v)) }

    fn over_scan(t: { k: i64, at: i64, v: i64 }) -> { r: i64, .. } {
        t.group_by(k).sort_by(at).over(r = scan(0, |total, v| total + v))
    }

    fn over_sum(t: { k: i64, v: i64 }) -> { r: i64, .. } { t.group_by(k).over(r = sum(v)) }
}

crate::in_memory! {
    sort_integer(t), sort_float(t), sort_text(t), sort_decimal(t), sort_several(t), top(t), top_of_each(t),
    distinct_rows(t), distinct_keys(t), over_number(t), over_lag(t), over_scan(t), over_sum(t),
}
