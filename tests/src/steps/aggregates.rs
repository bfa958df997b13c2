//! Each aggregate.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

fail_as_noted!(an_integer_sum_never_wraps);

pipeline_test! {
    given t = [(k, at, x), ("a", 1, null), ("a", 2, 4), ("a", 3, 1), ("a", 4, 4), ("a", 5, null), ("b", 6, null)];

    test they_skip_nulls {
        expect t.group_by(k).agg(rows = count(), n = count(x), kinds = count_distinct(x), sum = sum(x), mean = mean(x), median = median(x))
            == [(k, rows, n, kinds, sum, mean, median), ("a", 5, 3, 2, 9, 3, 4), ("b", 1, 0, 0, null, null, null)];
        expect t.sort_by(at).group_by(k).agg(min = min(x), max = max(x), sd = stddev(x), all = collect(x), first = first(x), last = last(x))
            == [(k, min, max, sd, all, first, last), ("a", 1, 4, 3f64.sqrt(), [4, 1, 4], 4, 4), ("b", null, null, null, [], null, null)];
    }

    test an_empty_table_gives_one_row_but_no_group {
        flow none = t.filter(|| false);
        expect none.agg(n = count(), sum = sum(at), max = max(k), all = collect(at), folded = fold(7, |acc, at| acc + at))
            == [(n, sum, max, all, folded), (0, null, null, [], 7)];
        expect none.group_by(k).agg(n = count()) == [];
    }

    test any_takes_a_condition {
        expect t.sort_by(desc(at)).group_by(k).agg(
            n = count().filter(|at| at < 3),
            sum = sum(at).filter(|x| x.is_some()),
            first = first(at).filter(|at, k| at < 5 && k == "a"),
            digits = fold(0, |acc, at| acc * 10 + at).filter(|at| at % 2 == 1),
        ) == [(k, n, sum, first, digits), ("a", 2, 9, 4, 531), ("b", 0, null, null, 0)];
    }

    test a_result_is_optional_only_where_it_may_be_missing {
        given narrow = [(k, i: i8, u: u8, f: f32, d: Decimal, wait: TimeDelta), (0, 100, 200, 0.5, 1, 1m), (0, 101, 201, 1, 2, 2m)];
        expect narrow.group_by(k).agg(i = sum(i), u = sum(u), f = sum(f), m = mean(i), d = median(d), wait = mean(wait), sd = stddev(i), some = max(i).filter(|| true))
            .all(|i, u, f, m, d, wait, sd, some| {
                (i, u, f, m, d, wait, some) == (201_i64, 401_u64, 1.5_f32, 100.5_f64, Decimal::new(15, 1), 90s, Some(101_i8)) && sd.is_some()
            });
        expect narrow.limit(1).agg(sd = stddev(i)) == [(sd), (null)];
    }

    test folds_see_nulls_and_several_columns {
        expect t.sort_by(at).group_by(k).agg(
            gaps = fold(0, |acc, x| acc + i64::from(x.is_none())),
            text = fold("", |acc, k, at| format!("{acc}{k}{at}")),
            length = fold(0, |acc, k| acc + k.len()),
        ) == [(k, gaps, text, length), ("a", 2, "a1a2a3a4a5", 5), ("b", 1, "b6", 1)];
    }

    #[should_panic]
    test an_integer_sum_never_wraps {
        given high = [(n: i64), (i64::MAX), (1)];
        expect high.agg(n = sum(n)) fails "overflow";
        // fails: overflow
        expect high.agg(n = sum(n)) == [(n), (i64::MIN)];
        expect high.union([(n), (-2)]).agg(n = sum(n)) == [(n), (i64::MAX - 1)];
        expect high.over(n = sum(n)) fails "overflow";
        expect high.agg(n = mean(n)) == [(n), (2f64.powi(62))];
        expect [(n: u64), (u64::MAX), (1)].agg(n = sum(n)) fails "overflow";
        expect [(n: Decimal), (90000000000000000000.0), (90000000000000000000.0)].agg(n = sum(n)) fails "overflow";
    }

    test float_sums_are_compensated {
        expect [(x), (1e16), (1.0), (-1e16)].agg(x = sum(x)) == [(x), (1)];
        expect [(x), (f64::INFINITY), (1.0)].agg(x = sum(x)) == [(x), (f64::INFINITY)];
        expect [(x), (f64::MAX), (f64::MAX)].agg(x = sum(x)) == [(x), (f64::INFINITY)];
        expect [(x), (f64::INFINITY), (f64::NEG_INFINITY)].agg(x = sum(x)) == [(x), (f64::NAN)];
        expect [(x), (f64::NAN), (1.0)].agg(min = min(x), max = max(x)) == [(min, max), (1, f64::NAN)];
        expect [(x), (1000000001.0), (1000000002.0), (1000000003.0)].agg(x = stddev(x)) == [(x), (1)];
    }

    test a_mean_of_decimals_keeps_its_places {
        given prices = [(#[schema(decimal(4, 2))] price: Decimal), (99.99), (99.99), (0.02)];
        expect prices.agg(sum = sum(price), mean = mean(price)) == [(sum, mean), (200, 66.666666666666666667)];
    }
}
