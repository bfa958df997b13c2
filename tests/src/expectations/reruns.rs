//! Checks that hold only for the order in which their rows were written.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

pipeline! {
    fn any_one(t: { x: i64 }) -> { .. } { t.limit(1) }
}

fail_as_noted!(each_step_is_named, ties_in_a_sort, a_rare_row_is_found, state_in_a_closure, order_kept);

pipeline_test! {
    given t = [(k, x), ("a", 1), ("a", 2), ("b", 3)];

    #[should_panic]
    test each_step_is_named {
        // fails: depends on row order … `.limit(…)` … #[keep_order]
        expect t.limit(1) == [(x, ..), (1)];
        // fails: depends on row order … `.limit(…)`
        expect any_one(t) == [(x, ..), (1)];
        // fails: depends on row order … `.distinct(…)`
        expect t.distinct(k) == [(x, ..), (1), (3)];
        // fails: depends on row order … `first(x)`
        expect t.agg(n = count(), x = first(x)) == [(n, x), (3, 1)];
        // fails: depends on row order … `last(x)`
        expect t.pivot(k in [a, b], last(x)) == [(a, b), (2, 3)];
        // fails: depends on row order … `collect(x)`
        expect t.agg(x = collect(x)) == [(x), ([1, 2, 3])];
        // fails: depends on row order … fold
        expect t.agg(x = fold(0, |acc, x| acc * 10 + x)) == [(x), (123)];
        // fails: depends on row order … `before`
        expect t.group_by(k).over(before = lag(x)) == [(x, before, ..), (1, null), (2, 1), (3, null)];
        // fails: depends on row order … `satisfies`
        expect t satisfies |rows| rows[0].x == 1;
        // fails: depends on row order
        expect t.group_by(k).agg(n = count()).limit(1) == [(k, ..), ("a")];
        expect t.limit(2).agg(n = count()) == [(n), (2)];
        expect t.agg(x = fold(0, |acc, x| acc + x)) == [(x), (6)];
    }

    #[should_panic]
    test ties_in_a_sort {
        expect t.sort_by(k, x).limit(1) == [(x, ..), (1)];
        expect t.sort_by(k).limit(2) == [(x, ..), (1), (2)];
        // fails: breaks the ties
        expect t.sort_by(k).limit(1) == [(x, ..), (1)];
        // fails: breaks the ties
        expect t.sort_by(x).sort_by(k).limit(1) == [(x, ..), (1)];
    }

    /// No reversal or single shuffle brings the odd row to an end in all of these.
    #[should_panic]
    test a_rare_row_is_found {
        given rare = [(k, x), (0, 1), (0, 2), (0, 1), (0, 1), (0, 1), (0, 1), (1, 1)];
        // fails: `first(x)` … arrives there first
        expect rare.agg(x = first(x)) == [(x), (1)];
        // fails: `last(x)`
        expect rare.group_by(k).agg(x = last(x)) == [(k, x), (0, 1), (1, 1)];
        // fails: breaks the ties
        expect rare.sort_by(k).limit(1) == [(k, x), (0, 1)];
        // fails: `.distinct(…)`
        expect rare.distinct(k).all(|x| x == 1);
        // fails: `satisfies`
        expect rare satisfies |rows| rows[0].x == 1;
        // fails: only one row that fails
        expect rare.try_map(n = |x| Err::<i64, _>(format!("bad {x}"))) fails "bad 1";
        expect rare.try_map(n = |x| Err::<i64, _>(format!("bad {x}"))) fails "bad";
        expect rare.sort_by(x).agg(x = first(x)) == [(x), (1)];
    }

    #[should_panic(expected = "depends on row order")]
    test a_rare_row_is_found_anywhere(odd in [0, 1, 2, 3, 4, 5, 6, 7, 8]) {
        flow rare = [(n), (9)].flat_map(x = |n| (0..n).map(|at| at == odd)).sort_by(n);
        expect rare.agg(early = first(x), late = last(x)) satisfies |rows| rows[0].early == Some(odd == 0) && rows[0].late == Some(odd == 8);
    }

    #[should_panic]
    test state_in_a_closure {
        let calls = Arc::new(AtomicI64::new(0));
        // fails: The check passes as written
        expect t.map(id = || calls.fetch_add(1, Relaxed) % 3) == [(x, id, ..), (1, 0), (2, 1), (3, 2)];
    }

    #[keep_order]
    #[should_panic]
    test order_kept {
        expect t.limit(1) == [(x, ..), (1)];
        expect t.filter(|x| x > 1).agg(x = collect(x)) == [(x), ([2, 3])];
        expect t.sort_by(k).distinct(k) == [(x, ..), (1), (3)];
        // fails: 1 row differs
        expect t.limit(1) == [(k, x), ("a", 2)];
        // fails: does not reach past
        expect t.union(t).limit(1) == [(x, ..), (1)];
    }
}
