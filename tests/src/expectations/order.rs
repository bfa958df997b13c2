//! When the order of rows is compared, and how long a sort lasts.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

pipeline! {
    fn doubled(t: { n: i64 }) -> { twice: i64 } { t.map(twice = |n| n * 2).select(twice) }
    fn ranked(t: { n: i64 }) -> { .. } { t.sort_by(desc(n)) }
}

fail_as_noted!(a_sorted_flow_is_compared_in_order, a_sort_lasts, a_sort_ends, two_sorted_flows);

pipeline_test! {
    given t = [(k, n), ("b", 3), ("a", 1), ("a", 2)];

    #[should_panic]
    test a_sorted_flow_is_compared_in_order {
        expect t.sort_by(k) == [(k, n), ("a", 1), ("a", 2), ("b", 3)];
        expect t.sort_by(k) == [(k, n), ("a", 2), ("a", 1), ("b", 3)] in order;
        // fails: wrong order
        expect t.sort_by(k) == [(k, n), ("a", 1), ("b", 3), ("a", 2)];
        // fails: wrong order
        expect t.sort_by(k) == [(n, ..), (3), (1), (2)];
        // fails: wrong order
        expect t.sort_by(n) == [(n, ..), (2), (_), (3)];
        // fails: `in order` demands an order
        expect t == [(n, ..), (3), (1), (2)] in order;
        expect t.sort_by(n) contains [(n, ..), (1), (3)] in order;
        // fails: wrong order
        expect t.sort_by(n) contains [(n, ..), (3), (1)] in order;
    }

    #[should_panic]
    test a_sort_lasts {
        flow sorted = t.sort_by(n);
        expect sorted.map(n = |n| -n).filter(|n| n != -2).rename(m = n).drop(k).limit(5) == [(m), (-1), (-3)] in order;
        expect sorted.flat_map(c = |k| [k, k]).select(n) == [(n), (1), (1), (2), (2), (3), (3)] in order;
        expect doubled(sorted) == [(twice), (2), (4), (6)] in order;
        expect ranked(t).select(k) == [(k), ("b"), ("a"), ("a")] in order;
        expect sorted.sort_by(desc(n)) == [(n, ..), (3), (2), (1)] in order;
        // fails: wrong order
        expect doubled(sorted) == [(twice), (6), (4), (2)];
        // fails: wrong order
        expect ranked(t).select(k) == [(k), ("a"), ("a"), ("b")];
        flow (small, _) = sorted.assert(|n| n < 3, "small").trap();
        // fails: wrong order
        expect small == [(n, ..), (2), (1)];
    }

    #[should_panic]
    test a_sort_ends {
        flow sorted = t.sort_by(n);
        // fails: demands an order
        expect sorted.distinct() == [(n, ..), (1), (2), (3)] in order;
        // fails: demands an order
        expect sorted.union(sorted.limit(0)) == [(n, ..), (1), (2), (3)] in order;
        // fails: demands an order
        expect sorted.join(t.select(n), n) == [(n, ..), (1), (2), (3)] in order;
        // fails: demands an order
        expect sorted.group_by(n).agg(rows = count()) == [(n, ..), (1), (2), (3)] in order;
        // fails: demands an order
        expect t.group_by(k).sort_by(n).over(rank = number()) == [(n, ..), (1), (2), (3)] in order;
    }

    #[should_panic]
    test two_sorted_flows {
        expect t.sort_by(desc(n)) == ranked(t) in order;
        expect t.sort_by(n) == t.filter(|| true);
        // fails: wrong order
        expect t.sort_by(n) == ranked(t);
        // fails: the right flow has none
        expect t.sort_by(n) == t.filter(|| true) in order;
    }
}
