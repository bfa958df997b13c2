//! Windows and expiry on tables.

use pipeline_test::prelude::*;

use super::{Event, second};

pipeline! {
    fn numbered(events: { at: NaiveDateTime }, gap: TimeDelta) -> { n: i64, .. } {
        events.window(at, session(gap)).sort_by(at).over(n = number()).drop(window_start, window_end)
    }
}

pipeline_test! {
    given visits = [
        (at: NaiveDateTime,     user, page),
        ("2027-01-01 10:00:00", "a",  "home"),
        ("2027-01-01 10:00:59", "a",  "cart"),
        ("2027-01-01 10:01:59", "a",  "pay"),
        ("2027-01-01 10:01:00", "b",  "home"),
    ];

    test a_window_holds_its_start_and_not_its_end {
        expect visits.window(at, tumbling(1m)).agg(n = count()) == [
            (window_start,       window_end,         n),
            ("2027-01-01 10:00", "2027-01-01 10:01", 2),
            ("2027-01-01 10:01", "2027-01-01 10:02", 2),
        ];
    }

    test also_before_1970 {
        given t = [(at: Timestamp), ("1969-12-31T23:59:59.999999Z"), ("1969-12-31T23:59:00Z"), ("1970-01-01T00:00:00Z")];
        expect t.window(at, tumbling(1m)).agg(n = count())
            == [(window_start, n, ..), ("1969-12-31T23:59:00Z", 2), ("1970-01-01T00:00:00Z", 1)];
    }

    test sliding_windows_overlap {
        expect visits.window(at, sliding(2m, every: 1m)).agg(n = count())
            == [(window_start, n, ..), ("2027-01-01 09:59", 2), ("2027-01-01 10:00", 4), ("2027-01-01 10:01", 2)];
    }

    test an_event_one_gap_later_starts_the_next_session {
        expect visits.window(at, session(1m)).group_by(user).sort_by(at).agg(pages = collect(page)) == [
            (user, window_start,          window_end,            pages),
            ("a",  "2027-01-01 10:00:00", "2027-01-01 10:01:59", ["home", "cart"]),
            ("a",  "2027-01-01 10:01:59", "2027-01-01 10:02:59", ["pay"]),
            ("b",  "2027-01-01 10:01:00", "2027-01-01 10:02:00", ["home"]),
        ];
    }

    test every_step_on_groups_takes_a_window {
        expect visits.window(at, tumbling(1m)).pivot(user in [a, b], count()) == [(a, b, ..), (2, 0), (1, 1)];
        expect visits.window(at, tumbling(1m)).sort_by(desc(at)).limit(1) == [(page, ..), ("cart"), ("pay")];
        expect visits.group_by(user).window(at, tumbling(1m)).over(n = count())
            == [(page, n, ..), ("home", 2), ("cart", 2), ("pay", 1), ("home", 1)];
    }

    test an_earlier_sort_orders_each_window {
        expect visits.sort_by(desc(at)).window(at, tumbling(1m)).agg(page = first(page)) == [(page, ..), ("cart"), ("pay")];
    }

    test a_pipeline_carries_columns_through_a_window {
        expect numbered(visits, 30s) == [(page, n, ..), ("home", 1), ("cart", 1), ("home", 2), ("pay", 1)];
    }

    test nothing_is_late_in_a_table {
        flow (counts, late) = visits.watermark(at, 0s).window(at, tumbling(1s)).agg(n = count()).trap();
        expect counts.agg(n = sum(n)) == [(n), (4)];
        expect late == [];
    }

    test a_key_is_forgotten_after_its_time {
        expect visits.sort_by(at).distinct(user, at within 119s) == [(user, page, ..), ("a", "home"), ("a", "pay"), ("b", "home")];
        expect visits.sort_by(at).distinct(user, at within 2m) == [(user, page, ..), ("a", "home"), ("b", "home")];
    }

    test durations_have_limits {
        let before = -1m;
        expect visits.window(at, tumbling(0s)).agg(n = count()) fails "must be positive";
        expect visits.window(at, sliding(1m, every: before)).agg(n = count()) fails "must be positive";
        expect visits.window(at, session(before)).agg(n = count()) fails "must be positive";
        expect visits.distinct(user, at within 0s) fails "must be positive";
        expect visits.watermark(at, before) fails "must not be negative";
        expect visits.window(at, tumbling(1500ns)).agg(n = count()) fails "finer than the column";
        expect visits.window(at, sliding(10001s, every: 1s)).agg(n = count()) fails "more than 10,000 windows";
        expect visits.filter(|user| user == "b").window(at, sliding(10000s, every: 1s)).agg(n = count()).agg(n = count())
            == [(n), (10000)];
    }

    /// From this size on, the engine sheds the columns that nothing reads.
    test a_large_table_with_unread_columns {
        given events: Event = rows((0..33_000).map(|id| Event { id, key: Some(id % 3), at: second(id) }));
        flow others = events.filter(|id| id >= 32_990).map(at = |at| at + 5s).rename(other = id, then = at);
        expect events.window(at, tumbling(1h)).agg(n = count()).agg(windows = count()) == [(windows), (10)];
        // Four of the ten have a partner, the row six after their own.
        expect events.full_join(others, key, then in at - 1s ..= at).agg(n = count()) == [(n), (33_006)];
    }

    test a_window_must_fit_its_column {
        given t = [(#[schema(nanos)] at: Timestamp), ("2262-04-11T23:00:00Z")];
        expect t.window(at, tumbling(1d)).agg(n = count()) fails "`window_end` does not fit";
        expect t.window(at, tumbling(1ns)).agg(n = count()) == [(window_end, ..), ("2262-04-11T23:00:00.000000001Z")];
    }
}
