//! Keys, and the steps that work on groups: `distinct`, `limit`, `over`, `pivot` and `unpivot`.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

fail_as_noted!(special_keys);

pipeline_test! {
    given sales = [(shop, day, amount: Decimal), ("a", 2, 2), ("a", 1, 1.50), ("a", 3, 4), ("b", 1, 0.25)];
    given visits = [(k, country, n), (1, "us", 1), (1, "us", 2), (1, "GB", 4), (2, null, 8)];

    #[should_panic]
    test special_keys {
        given t = [(x), (0.0), (-0.0), (f64::NAN), (-f64::NAN), (null), (null)];
        expect t.group_by(x).agg(n = count()) == [(x, n), (0, 2), (f64::NAN, 2), (null, 2)];
        expect t.distinct().all(|x| x.is_none_or(|x| x.is_sign_positive()));
        expect t.agg(n = count_distinct(x)) == [(n), (2)];
        // fails: is missing
        expect t.distinct() == [(x), (0.0), (-0.0), (f64::NAN), (null)];
        given blanks = [(s, n), ("", 0), (null, 0), ("", null), (null, null)];
        expect blanks.distinct() == blanks;
        // fails: extra
        expect blanks.group_by(s, n).agg(rows = count()) == [(s, n, rows), ("", 0, 4)];
    }

    test whole_rows_per_group {
        expect sales.group_by(shop).sort_by(desc(day)).limit(2) == [(shop, day, amount), ("a", 3, 4), ("a", 2, 2), ("b", 1, 0.25)];
        expect sales.sort_by(day).distinct(shop) == [(shop, day, amount), ("a", 1, 1.5), ("b", 1, 0.25)];
    }

    test over_adds_values_from_the_group {
        expect sales.group_by(shop).sort_by(day).over(
            n = number(), before = lag(amount), after = lead(day), far = lag(day, 2),
            running = scan(0, |acc, amount| acc + amount), all = sum(amount), late = count().filter(|day| day > 1),
        ) == [
            (shop, day, n, before, after, far,  running, all,  late, ..),
            ("a",  1,   1, null,   2,     null, 1.5,     7.5,  2),
            ("a",  2,   2, 1.5,    3,     null, 3.5,     7.5,  2),
            ("a",  3,   3, 2,      null,  1,    7.5,     7.5,  2),
            ("b",  1,   1, null,   null,  null, 0.25,    0.25, 0),
        ];
        expect sales.sort_by(amount).over(rank = number()).select(rank, day) == [(rank, day), (1, 1), (2, 1), (3, 2), (4, 3)];
    }

    test pivot_lists_its_values {
        expect visits.group_by(k).pivot(country in [us, uk = "GB", unknown = null], sum(n))
            == [(k, us, uk, unknown), (1, 3, 4, null), (2, null, null, 8)];
        expect visits.group_by(k).pivot(country in [us, ..], count().filter(|n| n > 1)) == [(k, us), (1, 1), (2, 0)];
        expect visits.group_by(k).pivot(country in [us, unknown = null], count()) fails "not listed";
        expect visits.group_by(k).pivot(country in [us, uk = "GB"], count()) fails "not listed";
        expect visits.filter(|| false).pivot(country in [us], count()) == [(us), (0)];
    }

    test unpivot_reverses_pivot {
        given wide = [(k, us, other), ("a", 1, 2), ("b", 3, null)];
        flow long = wide.unpivot([us, other], into (country, n));
        expect long == [(k, country, n), ("a", "us", 1), ("a", "other", 2), ("b", "us", 3), ("b", "other", null)];
        expect long.group_by(k).pivot(country in [us, other], sum(n)) == wide;
    }
}
