//! A pipeline sees only the columns that it declares, and `..` carries the others past it.

use pipeline_test::prelude::*;

use crate::support::{fail_as_noted, failure};

pipeline! {
    /// `secret` is also a column of the caller's.
    fn measured(t: { text: String }) -> { length: i64, .. } {
        t.map(secret = |text| text.len()).map(length = |secret| secret).drop(secret)
    }

    fn parsed(t: { text: String }) -> ({ text: i64, .. }, { reason: String, .. }) {
        t.try_map(text = |text| text.parse::<i64>()).trap()
    }

    fn named(t: { id: i64 }, users: { id: i64, name: String }) -> { name: Option<String>, .. } {
        t.left_join(users, id)
    }

    fn known(t: { id: i64 }, users: { id: i64 }) -> { .. } { users.join(t, id) }

    fn echoed(t: { id: i64 }) -> { .. } { t.union(t.filter(|id| id == 1).map(id = |id| -id)) }

    fn top(t: { id: i64 }, n: usize) -> { rank: i64, .. } { t.sort_by(desc(id)).limit(n).over(rank = number()) }

    fn one_each(t: { id: i64 }) -> { .. } { t.distinct() }

    fn with_peers(t: { id: i64 }) -> { peers: i64, .. } { t.join(t.group_by(id).agg(peers = count()), id) }

    fn pairs(t: { id: i64 }) -> { other: i64, .. } { t.join(t.rename(other = id), |id, other| id < other) }

    fn nested(t: { id: i64, text: String }, users: { id: i64, name: String }) -> { name: Option<String>, length: i64, .. } {
        flow (good, _) = t.map(secret = |id| id * 100, copy = |text| text).pipe(measured).pipe(parsed);
        good.pipe(named, users).filter(|secret| secret == 100).map(text = |copy| copy).drop(secret, copy)
    }

    fn lenient(t: { id: Option<i64> }) -> { .. } { t.filter(|id| id != Some(2)) }

    fn split(a: { id: i64 }, least: i64, b: { id: i64 }) -> ({ id: i64 }, { n: i64 }, { .. }) {
        flow both = a.union(b);
        (both.filter(|id| id >= least), both.agg(n = count()), a.anti_join(b, id))
    }

    fn ping(t: { id: i64 }) -> { .. } { pong(t) }
    fn pong(t: { id: i64 }) -> { .. } { ping(t) }
}

fail_as_noted!(carried_columns_are_compared);

pipeline_test! {
    given t = [(id, text, secret), (1, "7", "s1"), (2, "xy", "s2")];
    given users = [(id, name, secret), (1, "ann", true)];

    test the_body_cannot_disturb_other_columns {
        expect measured(t) == [(id, text, secret, length), (1, "7", "s1", 1), (2, "xy", "s2", 2)];
        expect nested(t, users) == [(id, text, secret, name, length), (1, "7", "s1", "ann", 1)];
    }

    test through_a_trap {
        flow (good, bad) = parsed(t);
        expect good == [(id, text, secret), (1, 7, "s1")];
        expect bad == [(id, text, secret, reason), (2, "xy", "s2", "invalid digit found in string")];
    }

    test through_joins_unions_and_sorts {
        expect named(t, users) == [(id, text, secret, name), (1, "7", "s1", "ann"), (2, "xy", "s2", null)];
        expect known(t, users) == [(id, text, secret), (1, "7", "s1")];
        expect with_peers(t) == [(id, secret, peers, ..), (1, "s1", 1), (2, "s2", 1)];
        expect pairs(t) == [(id, secret, other, ..), (1, "s1", 2)];
        expect echoed(t) == [(id, secret, ..), (1, "s1"), (-1, "s1"), (2, "s2")];
        expect top(echoed(t), 2) == [(rank, secret, ..), (1, "s2"), (2, "s1")] in order;
    }

    #[should_panic]
    test carried_columns_are_compared {
        // fails: 1 row differs
        expect measured(t) == [(id, text, secret, length), (1, "7", "s1", 1), (2, "xy", "s1", 2)];
        expect one_each(t.map(id = 1)) == [(id, ..), (1)];
        // fails: depends on row order
        expect one_each(t.map(id = 1)) == [(secret, ..), ("s1")];
    }

    test a_column_serves_where_an_option_is_declared {
        expect lenient([(id: i64), (1), (2)]).map(id = |id| id + 1) == [(id, ..), (2)];
    }

    test several_tables_in_and_out {
        flow (large, counted, rest) = split(t, 2, [(id), (1), (5)]);
        expect large == [(id), (2), (5)];
        expect counted == [(n), (4)];
        expect rest == [(id, text, secret), (2, "xy", "s2")];
    }

    #[should_panic]
    test a_circle {
        expect ping(t) succeeds;
    }
}

#[test]
fn pipelines_that_call_each_other_are_named() {
    let message = failure(a_circle);
    assert!(
        message.contains("call each other") && message.contains("ping(t)") && message.contains("pong(t)"),
        "{message}"
    );
    through_a_trap();
}
