//! Wrong stream tests fail, and say why.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use pipeline_test::prelude::*;

use crate::support::{fail_as_noted, failure};

/// Gives 1 the first two times, which is one run of two rows.
fn wears_out(calls: &AtomicI64) -> i64 {
    i64::from(calls.fetch_add(1, Relaxed) < 2)
}

static RESTARTED: AtomicI64 = AtomicI64::new(0);
static SPLIT: AtomicI64 = AtomicI64::new(-2);

pipeline_test! {
    given clicks = stream(at: Timestamp, user: String);

    #[should_panic]
    test wrong_checks {
        flow counts = clicks.window(at, tumbling(1m)).group_by(user).agg(n = count());
        send clicks [("2027-01-01T10:00:05Z", "a"), ("2027-01-01T10:00:50Z", "a")];
        // fails: is missing … no watermark yet … 1 window is open … 10:00:00Z to 2027-01-01T10:01:00Z, 2 rows
        expect counts == [(n, ..), (2)];
        watermark clicks "2027-01-01T10:00:59Z";
        // fails: the watermark is 2027-01-01T10:00:59Z
        expect counts contains [(n, ..), (2)];
        // fails: saw no rows … 1 window is open
        expect counts.all(|n| n > 0);
        close clicks;
        // fails: its input has closed, and no window is open
        expect counts == [];
        // fails: the flow succeeded
        expect counts fails "late";
        // fails: `satisfies` is false
        expect counts satisfies |rows| rows[0].n == 1;
        // fails: is not unique
        expect clicks.unique(user);
        // fails: demands … order
        expect clicks == [(user, ..), ("a"), ("a")] in order;
        expect counts == [(n, ..), (2)];
    }

    #[should_panic]
    test a_failure_after_the_last_check_counts {
        flow counts = clicks.window(at, tumbling(1m)).agg(n = count());
        watermark clicks "2027-01-01T10:01:00Z";
        // fails: late … "straggler" … at `send clicks` … after the check
        expect counts == [];
        send clicks [("2027-01-01T10:00:05Z", "straggler")];
    }

    #[should_panic]
    test expiry_on_a_table_needs_an_order {
        given t = [(at: Timestamp, n), ("2027-01-01T10:00:00Z", 1), ("2027-01-01T10:00:01Z", 2)];
        // fails: depends on row order
        expect t.map(id = 1).distinct(id, at within 1h) == [(n, ..), (1)];
    }

    #[should_panic(expected = "`send clicks`: the stream has been closed")]
    test a_send_after_close {
        close clicks;
        send clicks [("2027-01-01", "a")];
        expect clicks succeeds;
    }

    #[should_panic(expected = "never goes back, but 2027-01-01T00:00:00Z is before 2027-01-02T00:00:00Z")]
    test a_watermark_that_goes_back {
        watermark clicks "2027-01-02";
        watermark clicks "2027-01-01";
        expect clicks succeeds;
    }

    #[should_panic(expected = "but not with a restart after every statement")]
    test the_rerun_with_restarts_is_checked {
        send clicks [("2027-01-01", "a"), ("2027-01-01", "b")];
        expect clicks.map(n = |user| user.len() as i64 * wears_out(&RESTARTED)) == [(user, n, ..), ("a", 1), ("b", 1)];
    }

    #[should_panic(expected = "but not with each `send` split into single rows")]
    test the_rerun_with_single_rows_is_checked {
        send clicks [("2027-01-01", "a"), ("2027-01-01", "b")];
        expect clicks.map(n = |user| user.len() as i64 * wears_out(&SPLIT)) == [(user, n, ..), ("a", 1), ("b", 1)];
    }

    #[should_panic]
    test a_generated_time_falls_on_an_edge {
        send clicks any();
        close clicks;
        expect clicks.window(at, tumbling(7m)).over(n = count()).all(|at, window_start| at > window_start || at.year() != 2026);
    }
}

fail_as_noted!(wrong_checks, a_failure_after_the_last_check_counts, expiry_on_a_table_needs_an_order);

#[test]
fn a_generated_failure_is_one_send_of_one_row() {
    let report = failure(a_generated_time_falls_on_an_edge);
    let sent =
        report.split_once("    send clicks [\n").and_then(|(_, rest)| rest.split_once("    ];")).expect(&report).0;
    assert_eq!(sent.lines().count(), 2, "{report}");
    assert!(sent.trim_start().starts_with("(at, "), "{report}");
}
