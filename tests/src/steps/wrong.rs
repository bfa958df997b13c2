//! For each step, the table that a likely misreading of it would give. Each must fail.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

fail_as_noted!(row_wise, picking, aggregates, windows_and_pivots, joins);

pipeline! {
    fn doubled(t: { v: i64 }) -> { v: i64, .. } { t.map(v = |v| v * 2) }
}

pipeline_test! {
    given t = [(k, v), ("a", 1), ("a", 3), ("b", 2)];

    #[should_panic]
    test row_wise {
        // fails: (2 match)
        expect t.map(v = |v| v.min(2)) == [(k, v), ("a", 1), ("a", 3), ("b", 2)];
        // fails: out of range
        expect t.try_map(v = |v| u8::try_from(v - 2)) succeeds;
        // fails: 3 rows are extra
        expect t.flat_map(n = |v| 0..v).select(k) == [(k), ("a"), ("a"), ("b")];
        // fails: 1 row is missing … dropped by .filter
        expect t.filter(|v| v > 2) == [(k, v), ("a", 3), ("b", 2)];
        // fails: v is odd
        expect t.assert(|v| v % 2 == 1, "v is odd") == [(k, v), ("a", 1), ("a", 3)];
        flow (kept, rejected) = t.assert(|v| v < 3, "v is small").trap();
        // fails: 1 row is missing
        expect kept == t;
        // fails: 1 row is extra
        expect rejected == [];
        // fails: (2 match)
        expect t.map(v = |v| (v > 1).then_some(v)).fill_null(v = 0) == [(v, ..), (1), (3), (2)];
        // fails: a duplicate
        expect t.select(k) == [(k), ("a"), ("b")];
        // fails: a duplicate
        expect t.drop(v) == [(k), ("a"), ("b")];
        // fails: (2 match)
        expect t.rename(w = v) == [(w, ..), (1), (2), (2)];
        // fails: 1 row differs
        expect t.inspect() contains [(k, v), ("b", 1)];
        // fails: (1 matches)
        expect t.pipe(doubled) == [(v, ..), (1), (3), (2)];
    }

    #[should_panic]
    test picking {
        // fails: in the wrong order
        expect t.sort_by(desc(v)) == [(v, ..), (1), (2), (3)];
        // fails: (1 matches)
        expect t.sort_by(v).limit(2) == [(v, ..), (1), (3)];
        // fails: 1 row is extra
        expect t.group_by(k).sort_by(v).limit(1) == [(k, v), ("a", 1)];
        // fails: 1 row is missing
        expect t.select(k).distinct() == [(k), ("a"), ("a"), ("b")];
        // fails: 1 row differs
        expect t.sort_by(v).distinct(k) == [(k, v), ("a", 3), ("b", 2)];
    }

    #[should_panic]
    test aggregates {
        given u = [(at, v), (1, 4), (2, null), (3, 1), (4, 1)];
        // fails: 1 row differs
        expect t.group_by(k).agg(x = sum(v)) == [(k, x), ("a", 3), ("b", 2)];
        // fails: 1 row differs
        expect u.agg(x = count()) == [(x), (3)];
        // fails: 1 row differs
        expect u.agg(x = count(v)) == [(x), (4)];
        // fails: 1 row differs
        expect u.agg(x = count_distinct(v)) == [(x), (3)];
        // fails: 1 row differs
        expect u.agg(x = sum(v).filter(|at| at > 9)) == [(x), (0)];
        // fails: 1 row differs
        expect u.agg(x = mean(v)) == [(x), (1.5)];
        // fails: 1 row differs
        expect u.agg(x = median(v)) == [(x), (2)];
        // fails: 1 row differs
        expect u.agg(x = stddev(v)) == [(x), (2_f64.sqrt())] within 0.01;
        // fails: 1 row differs
        expect u.agg(x = min(v)) == [(x), (null)];
        // fails: 1 row differs
        expect u.agg(x = max(v)) == [(x), (null)];
        // fails: 1 row differs
        expect u.sort_by(at).agg(x = first(v)) == [(x), (1)];
        // fails: 1 row differs
        expect u.sort_by(at).agg(x = last(v)) == [(x), (4)];
        // fails: 1 row differs
        expect u.sort_by(at).agg(x = collect(v)) == [(x), ([1, 1, 4])];
        // fails: 1 row differs
        expect u.sort_by(at).agg(x = fold(0, |x, at| x * 10 + at)) == [(x), (4321)];
    }

    #[should_panic]
    test windows_and_pivots {
        // fails: (2 match)
        expect t.group_by(k).sort_by(v).over(x = number()) == [(v, x, ..), (1, 1), (3, 2), (2, 3)];
        // fails: (2 match)
        expect t.group_by(k).sort_by(v).over(x = lag(v)) == [(v, x, ..), (1, null), (3, 1), (2, 3)];
        // fails: (2 match)
        expect t.group_by(k).sort_by(v).over(x = lead(v)) == [(v, x, ..), (1, 3), (3, 2), (2, null)];
        // fails: (2 match)
        expect t.group_by(k).sort_by(v).over(x = scan(0, |x, v| x + v)) == [(v, x, ..), (1, 4), (3, 4), (2, 2)];
        // fails: (2 match)
        expect t.group_by(k).over(x = sum(v)) == [(v, x, ..), (1, 1), (3, 4), (2, 2)];
        flow wide = t.group_by(k).pivot(v in [one = 1, two = 2, ..], sum(v));
        // fails: (0 match)
        expect wide == [(k, one, two), ("a", 1, 0), ("b", 0, 2)];
        // fails: 2 rows are extra
        expect wide.unpivot([one, two], into (name, v)) == [(k, name, v), ("a", "one", 1), ("b", "two", 2)];
    }

    #[should_panic]
    test joins {
        given u = [(k, w), ("a", 7), ("c", 8)];
        // fails: 1 row is extra
        expect t.join(u, k) == [(k, w, ..), ("a", 7)];
        // fails: 1 row is extra
        expect t.left_join(u, k) == [(k, ..), ("a"), ("a")];
        // fails: (2 match)
        expect t.right_join(u, k) == [(k, ..), ("a"), ("a"), ("b")];
        // fails: 1 row is extra
        expect t.full_join(u, k) == [(k, ..), ("a"), ("a"), ("b")];
        // fails: 1 row is missing
        expect u.semi_join(t, k) == [(k, w), ("a", 7), ("a", 7)];
        // fails: 1 row is extra
        expect t.anti_join(u, k) == [];
        // fails: 3 rows are extra
        expect t.cross_join(u.select(w)) == [(v, w, ..), (1, 7), (3, 7), (2, 7)];
        // fails: 3 rows are extra
        expect t.union(t) == t;
    }
}
