//! Every kind of step, each as a pipeline from rows to rows.

use pipeline_test::prelude::*;

use super::{Place, Row};

type Unary = (&'static str, fn(Table<Row>) -> Table<Row>);
type Binary = (&'static str, fn(Table<Row>, Table<Row>) -> Table<Row>);

pipeline! {
    pub fn same(t: Table<Row>) -> Table<Row> { t }

    /// Keeps a join of joins small.
    pub fn bounded(t: Table<Row>) -> Table<Row> { t.limit(150) }

    fn completed(t: { n: i64, k: Option<i64>, x: Option<f64>, s: Option<String> }) -> Table<Row> {
        t.fill_null(x = -1.0).map(at = |n| Timestamp::UNIX_EPOCH + TimeDelta::seconds(n % 9), price = |n| Decimal::from(n % 7), place = |n| (n > 1).then(|| Place { lat: None, names: Vec::new() }))
    }

    fn partner(b: { n: i64, s: Option<String>, at: Timestamp }) -> { m: i64, t: Option<String>, then: Timestamp, .. } {
        b.map(m = |n| n, t = |s| s, then = |at| at)
    }

    fn merged(pairs: {
        n: Option<i64>, k: Option<i64>, x: Option<f64>, s: Option<String>, at: Option<Timestamp>, price: Option<Decimal>,
        place: Option<Place>, m: Option<i64>, t: Option<String>, then: Option<Timestamp>,
    }) -> Table<Row> {
        pairs.map(n = |n, m| n.unwrap_or(100) ^ m.unwrap_or(200), s = |s, t| t.or(s), at = |at, then| then.or(at).unwrap())
            .fill_null(x = 9.0, price = 9)
            .drop(m, t, then)
    }

    extern "rows" fn reversed(t: Table<Row>) -> Table<Row> = |rows: Vec<Row>| rows.into_iter().rev();

    fn mapped(t: Table<Row>) -> Table<Row> {
        t.map(n = |n, k| n.wrapping_add(k.unwrap_or(7)), x = |x, n| x + (n % 3) as f64)
    }

    fn overflowing(t: Table<Row>) -> Table<Row> {
        t.map(n = |n| n + 1)
    }

    fn filtered(t: Table<Row>) -> Table<Row> {
        t.filter(|n, s| n % 3 != 0 || s.is_none())
    }

    fn filled(t: Table<Row>) -> Table<Row> {
        t.fill_null(k = 5, s = "none")
    }

    fn words(t: Table<Row>) -> Table<Row> {
        t.flat_map(s = |s| s.unwrap_or("x y").split_whitespace())
    }

    fn asserted(t: Table<Row>) -> Table<Row> {
        t.assert(|n| n != 13, "it is not 13")
    }

    fn kept(t: Table<Row>) -> Table<Row> {
        flow (kept, _rejected) = t.try_map(n = |n| if n % 4 == 0 { Err("a multiple") } else { Ok(n / 2) }).trap();
        kept
    }

    fn rejected(t: Table<Row>) -> Table<Row> {
        flow (_kept, rejected) = t.assert(|n| n % 2 == 0, "it is even").trap();
        rejected.map(s = |reason| reason).drop(reason)
    }

    fn unpivoted(t: Table<Row>) -> Table<Row> {
        t.map(half = |n| n / 2).unpivot([n, half], into (which, n)).map(s = |which| which).drop(which)
    }

    fn sorted_by_float(t: Table<Row>) -> Table<Row> {
        t.sort_by(desc(x))
    }

    fn sorted_by_two(t: Table<Row>) -> Table<Row> {
        t.sort_by(s, desc(k))
    }

    fn sorted_by_struct(t: Table<Row>) -> Table<Row> {
        t.sort_by(place)
    }

    fn limited(t: Table<Row>) -> Table<Row> {
        t.limit(9)
    }

    fn none(t: Table<Row>) -> Table<Row> {
        t.limit(0)
    }

    fn top(t: Table<Row>) -> Table<Row> {
        t.sort_by(desc(price), at).limit(5)
    }

    fn distinct_rows(t: Table<Row>) -> Table<Row> {
        t.map(n = 0, at = |at| at.with_second(0).unwrap()).distinct()
    }

    fn distinct_floats(t: Table<Row>) -> Table<Row> {
        t.distinct(x)
    }

    fn latest_two(t: Table<Row>) -> Table<Row> {
        t.group_by(k).sort_by(desc(at)).limit(2)
    }

    fn summed(t: Table<Row>) -> Table<Row> {
        t.group_by(k, s).agg(n = sum(n), x = sum(x), at = max(at), price = mean(price), place = min(place))
    }

    fn by_float(t: Table<Row>) -> Table<Row> {
        t.group_by(x).agg(n = count(), k = count(k), s = max(s).filter(|n| n > 30), at = min(at),
                price = sum(price), place = max(place))
    }

    fn spread(t: Table<Row>) -> Table<Row> {
        t.group_by(place).agg(n = count(), k = min(k), x = stddev(price), s = min(s), at = min(at),
                price = max(price))
            .map(x = |x| f64::from(x.unwrap_or(-1.0) as f32))
    }

    fn in_order(t: Table<Row>) -> Table<Row> {
        t.group_by(k).agg(n = fold(0, |all, n| i64::wrapping_mul(all, 31) ^ n), x = last(x), s = collect(s),
                at = first(at), price = median(price), place = first(place))
            .map(s = |s| s.join("+"))
    }

    fn sorted_in_order(t: Table<Row>) -> Table<Row> {
        t.sort_by(x).group_by(s)
            .agg(n = last(n), k = first(k), x = median(x), at = last(at), price = first(price),
                place = last(place))
    }

    fn counted_distinct(t: Table<Row>) -> Table<Row> {
        t.group_by(s).agg(n = count_distinct(x), k = count_distinct(place).filter(|n| n % 2 == 0), x = first(x),
                at = min(at), price = sum(price), place = last(place))
    }

    fn totalled(t: Table<Row>) -> Table<Row> {
        t.agg(n = count(), k = sum(k), x = mean(x), s = max(s)).pipe(completed)
    }

    fn totalled_in_order(t: Table<Row>) -> Table<Row> {
        t.agg(n = fold(1, |all, n| i64::wrapping_mul(all, 3) ^ n), k = last(k), x = median(x), s = first(s))
            .pipe(completed)
    }

    fn only_distinct(t: Table<Row>) -> Table<Row> {
        t.agg(n = count_distinct(s), k = count_distinct(k)).map(x = 0.5, s = "all").pipe(completed)
    }

    fn pivoted(t: Table<Row>) -> Table<Row> {
        t.group_by(s).pivot(k in [n = 0, one = 1, unknown = null, ..], count())
            .map(k = |one| one, x = |unknown| unknown as f64).pipe(completed)
    }

    fn pivoted_picks(t: Table<Row>) -> Table<Row> {
        t.group_by(x).pivot(k in [a = 1, b = 2, ..], max(s)).map(n = 1, k = 2, s = |a, b| format!("{a:?} {b:?}"))
            .pipe(completed)
    }

    fn pivoted_in_order(t: Table<Row>) -> Table<Row> {
        t.group_by(s).pivot(k in [a = -1, b = null, ..], first(x))
            .map(n = |a| i64::from(a.is_some()), k = 2, x = |b| b).pipe(completed)
    }

    fn pivoted_distinct(t: Table<Row>) -> Table<Row> {
        t.group_by(x).pivot(s in [n = "a", k = "", ..], count_distinct(at)).map(s = "p").pipe(completed)
    }

    fn pivoted_closed(t: Table<Row>) -> Table<Row> {
        t.group_by(x).pivot(k in [n = -1, k = 0, a = 1, b = 2, c = 256, d = null], count()).map(s = "c")
            .pipe(completed)
    }

    pub fn numbered(t: Table<Row>) -> Table<Row> {
        t.group_by(k).over(n = number())
    }

    fn shifted(t: Table<Row>) -> Table<Row> {
        t.group_by(s).sort_by(at).over(k = lag(k), place = lead(place), n = number())
    }

    fn shifted_whole(t: Table<Row>) -> Table<Row> {
        t.sort_by(price).over(s = lag(s, 3), k = lead(n, 2), n = number())
    }

    fn scanned(t: Table<Row>) -> Table<Row> {
        t.group_by(x).sort_by(n).over(n = scan(0, |all, n| i64::wrapping_add(all, n)))
    }

    fn beside_totals(t: Table<Row>) -> Table<Row> {
        t.group_by(k).over(x = sum(x), s = max(s), n = sum(n), k = count().filter(|n| n > 50))
    }

    fn beside_mixed(t: Table<Row>) -> Table<Row> {
        t.group_by(place).over(k = count_distinct(s), s = last(s), n = number())
    }

    fn beside_total(t: Table<Row>) -> Table<Row> {
        t.over(price = mean(price), k = count())
    }

    fn tumbling_counts(t: Table<Row>) -> Table<Row> {
        t.watermark(at, 1s).window(at, tumbling(7s)).group_by(k)
            .agg(n = count(), x = max(x), s = first(s), price = sum(price), place = last(place))
            .rename(at = window_start).drop(window_end)
    }

    fn sliding_labels(t: Table<Row>) -> Table<Row> {
        t.window(at, sliding(10s, every: 4s)).over(n = number()).map(at = |window_end| window_end)
            .drop(window_start, window_end)
    }

    fn sessions(t: Table<Row>) -> Table<Row> {
        t.window(at, session(3s)).group_by(k).over(n = count()).map(at = |window_start| window_start)
            .drop(window_start, window_end)
    }

    fn distinct_within(t: Table<Row>) -> Table<Row> {
        t.distinct(k, at within 5s)
    }

    fn through_extern(t: Table<Row>) -> Table<Row> {
        t.pipe(reversed)
    }

    fn united(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.union(b)
    }

    fn join(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.join(b.pipe(partner).select(k, m, t, then), k).pipe(merged)
    }

    fn join_if(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.join(b.pipe(partner).select(x, m, t, then), x, |n, m| (n ^ m) % 3 == 0).pipe(merged)
    }

    fn join_on_two(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.join(b.pipe(partner).select(place, s, m, t, then), place, s).pipe(merged)
    }

    fn join_within(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.join(b.pipe(partner).select(k, m, t, then), k, then in at - 4s ..= at + 2s).pipe(merged)
    }

    fn left_join(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.left_join(b.pipe(partner).select(k, m, t, then), k).pipe(merged)
    }

    fn left_join_if(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.left_join(b.pipe(partner).select(x, m, t, then), x, |n, m| (n ^ m) % 3 == 0).pipe(merged)
    }

    fn left_join_on_two(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.left_join(b.pipe(partner).select(place, s, m, t, then), place, s).pipe(merged)
    }

    fn left_join_within(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.left_join(b.pipe(partner).select(k, m, t, then), k, then in at - 4s ..= at + 2s).pipe(merged)
    }

    fn right_join(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.right_join(b.pipe(partner).select(k, m, t, then), k).pipe(merged)
    }

    fn right_join_if(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.right_join(b.pipe(partner).select(x, m, t, then), x, |n, m| (n ^ m) % 3 == 0).pipe(merged)
    }

    fn right_join_on_two(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.right_join(b.pipe(partner).select(place, s, m, t, then), place, s).pipe(merged)
    }

    fn right_join_within(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.right_join(b.pipe(partner).select(k, m, t, then), k, then in at - 4s ..= at + 2s).pipe(merged)
    }

    fn full_join(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.full_join(b.pipe(partner).select(k, m, t, then), k).pipe(merged)
    }

    fn full_join_if(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.full_join(b.pipe(partner).select(x, m, t, then), x, |n, m| (n ^ m) % 3 == 0).pipe(merged)
    }

    fn full_join_on_two(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.full_join(b.pipe(partner).select(place, s, m, t, then), place, s).pipe(merged)
    }

    fn full_join_within(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.full_join(b.pipe(partner).select(k, m, t, then), k, then in at - 4s ..= at + 2s).pipe(merged)
    }

    fn semi_join(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.semi_join(b.pipe(partner).select(k, m, t, then), k)
    }

    fn semi_join_if(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.semi_join(b.pipe(partner).select(x, m, t, then), x, |n, m| (n ^ m) % 3 == 0)
    }

    fn semi_join_on_two(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.semi_join(b.pipe(partner).select(place, s, m, t, then), place, s)
    }

    fn semi_join_within(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.semi_join(b.pipe(partner).select(k, m, t, then), k, then in at - 4s ..= at + 2s)
    }

    fn anti_join(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.anti_join(b.pipe(partner).select(k, m, t, then), k)
    }

    fn anti_join_if(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.anti_join(b.pipe(partner).select(x, m, t, then), x, |n, m| (n ^ m) % 3 == 0)
    }

    fn anti_join_on_two(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.anti_join(b.pipe(partner).select(place, s, m, t, then), place, s)
    }

    fn anti_join_within(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.anti_join(b.pipe(partner).select(k, m, t, then), k, then in at - 4s ..= at + 2s)
    }

    fn crossed(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.cross_join(b.pipe(partner).select(m, t, then)).pipe(merged)
    }

    fn failing_pairs(a: Table<Row>, b: Table<Row>) -> Table<Row> {
        a.semi_join(b.pipe(partner).select(s, m), s, |n, m| 1 / (n - m) == 0)
    }
}

macro_rules! listed {
    ($tables:tt: $($step:ident),*) => { &[$((stringify!($step), listed!(@call $step $tables))),*] };
    (@call $step:ident ($($table:ident),*)) => { |$($table),*| $step($($table),*) };
}

pub const UNARY: &[Unary] = listed! { (t):
    mapped, overflowing, filtered, filled, words, asserted, kept, rejected, unpivoted, sorted_by_float,
    sorted_by_two, sorted_by_struct, limited, none, top, distinct_rows, distinct_floats, latest_two, summed,
    by_float, spread, in_order, sorted_in_order, counted_distinct, totalled, totalled_in_order, only_distinct,
    pivoted, pivoted_picks, pivoted_in_order, pivoted_distinct, pivoted_closed, numbered, shifted, shifted_whole,
    scanned, beside_totals, beside_mixed, beside_total, tumbling_counts, sliding_labels, sessions,
    distinct_within, through_extern
};

pub const BINARY: &[Binary] = listed! { (a, b):
    united, join, join_if, join_on_two, join_within, left_join, left_join_if, left_join_on_two, left_join_within,
    right_join, right_join_if, right_join_on_two, right_join_within, full_join, full_join_if, full_join_on_two,
    full_join_within, semi_join, semi_join_if, semi_join_on_two, semi_join_within, anti_join, anti_join_if,
    anti_join_on_two, anti_join_within, crossed, failing_pairs
};
