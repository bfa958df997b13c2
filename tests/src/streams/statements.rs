//! `send`, `watermark`, `restart` and `close`.

use pipeline_test::prelude::*;

use super::{Event, second};

pipeline! {
    fn once(events: { user: String, at: Timestamp }) -> { .. } {
        events.watermark(at, 0s).distinct(user, at within 1m)
    }
}

pipeline_test! {
    given clicks = stream(at: Timestamp, user: String);

    test a_window_is_emitted_once_it_closes {
        flow (counts, late) = clicks.window(at, tumbling(1m)).group_by(user).agg(n = count()).trap();

        send clicks [("2027-01-01T10:00:05Z", "a"), ("2027-01-01T10:00:50Z", "a")];
        expect counts == [];
        restart;
        watermark clicks "2027-01-01T10:01:00Z";
        expect counts == [(user, window_start, n, ..), ("a", "2027-01-01T10:00:00Z", 2)];
        send clicks [("2027-01-01T10:00:59Z", "b")];
        expect late == [(user, ..), ("b")];
        expect late.all(|reason| reason.starts_with("late"));
        close clicks;
    }

    test every_form_of_table_can_be_sent {
        given events: Event = stream();
        given earlier: Event = [(id), (6)] with (..);
        let id = 7;
        send events [(1, null, "2027-01-01")];
        send events [(at, key, id), ("2027-01-01", 5, 2)];
        send events [(id), (3)] with (..);
        send events [(4, 1)] with (at = "2027-01-01");
        send events rows([Event { id: 5, key: None, at: second(0) }]);
        send events earlier;
        send events [(id, 2, second(1))];
        send events [];
        expect events == [(id, key, ..), (1, null), (2, 5), (3, null), (4, 1), (5, null), (6, null), (7, 2)];
    }

    test a_late_row_fails_the_run_or_is_dropped {
        flow strict = clicks.window(at, tumbling(1m)).agg(n = count());
        flow lenient = clicks.window(at, tumbling(1m), late: drop).agg(n = count());
        watermark clicks "2027-01-01T10:01:30Z";
        send clicks [("2027-01-01T10:01:00Z", "behind the watermark, in an open window")];
        expect strict succeeds;
        send clicks [("2027-01-01T10:00:59Z", "late")];
        close clicks;
        expect strict fails "late";
        expect lenient == [(window_start, n, ..), ("2027-01-01T10:01:00Z", 1)];
    }

    test a_late_row_still_counts_in_open_sliding_windows {
        flow (counts, late) = clicks.window(at, sliding(2m, every: 1m)).agg(n = count()).trap();
        watermark clicks "2027-01-01T10:01:00Z";
        send clicks [("2027-01-01T10:00:30Z", "a")];
        close clicks;
        expect counts == [(window_start, n, ..), ("2027-01-01T10:00:00Z", 1)];
        expect late == [(user, ..), ("a")];
    }

    test a_late_row_starts_no_session {
        flow (sessions, late) = clicks.window(at, session(10m)).group_by(user).agg(n = count()).trap();
        send clicks [("2027-01-01T10:00:00Z", "a"), ("2027-01-01T10:12:00Z", "c")];
        watermark clicks "2027-01-01T10:15:00Z";
        send clicks [
            ("2027-01-01T10:09:00Z", "a"), // its session has closed
            ("2027-01-01T10:05:00Z", "b"), // its session would have closed
            ("2027-01-01T10:04:00Z", "c"), // joins one that is open
        ];
        close clicks;
        expect late == [(user, ..), ("a"), ("b")];
        expect sessions == [(user, window_start, n, ..), ("a", "2027-01-01T10:00:00Z", 1), ("c", "2027-01-01T10:04:00Z", 2)];
    }

    test the_watermark_moves_row_by_row_inside_a_send {
        flow (counts, late) = clicks
            .watermark(at, 10s)
            .rename(seen = at)
            .map(local = |seen| seen - 1h)
            .window(seen, tumbling(1m))
            .agg(n = count())
            .trap();
        send clicks [
            ("2027-01-01T10:01:09Z", "a"),
            ("2027-01-01T10:00:59Z", "in time"),
            ("2027-01-01T10:01:10Z", "b"),
            ("2027-01-01T10:00:59Z", "late"),
        ];
        expect counts == [(window_start, n, ..), ("2027-01-01T10:00:00Z", 1)];
        expect late == [(user, ..), ("late")];
    }

    test a_union_has_the_lesser_watermark {
        given taps = stream(at: Timestamp, user: String);
        flow counts = clicks.union(taps).window(at, tumbling(1m)).agg(n = count());
        send clicks [("2027-01-01T10:00:05Z", "a")];
        watermark clicks "2027-01-01T11:00:00Z";
        expect counts == [];
        send taps [("2027-01-01T10:00:06Z", "b")];
        close taps;
        expect counts == [(n, ..), (2)];
    }

    test two_branches_of_one_stream_keep_its_order {
        flow a = clicks.filter(|user| user == "a").watermark(at, 0s);
        flow b = clicks.filter(|user| user == "b").watermark(at, 0s);
        flow (users, late) = a.union(b).window(at, tumbling(1m)).agg(users = collect(user)).trap();
        send clicks [
            ("2027-01-01T10:01:00Z", "b"),
            ("2027-01-01T10:00:00Z", "b"),
            ("2027-01-01T10:00:00Z", "a"),
            ("2027-01-01T10:01:00Z", "a"),
            ("2027-01-01T10:00:01Z", "b"),
        ];
        expect users == [(users, ..), (["b", "a"])];
        expect late == [(at, ..), ("2027-01-01T10:00:01Z")];
    }

    test windows_of_windows_are_not_late {
        flow sessions = clicks.window(at, session(10m)).group_by(user).agg(n = count());
        flow hourly = sessions.window(window_start, tumbling(1h)).agg(sessions = count());
        send clicks [("2027-01-01T10:55:00Z", "a")];
        watermark clicks "2027-01-01T11:00:00Z";
        expect hourly == [];
        watermark clicks "2027-01-01T11:05:00Z";
        expect hourly == [(window_start, sessions, ..), ("2027-01-01T10:00:00Z", 1)];
    }

    test a_pipeline_carries_columns_through_a_restart {
        given views = stream(at, user, tags: Vec<String>);
        flow firsts = once(views);
        send views [("2027-01-01T10:00:00Z", "a", ["x"]), ("2027-01-01T10:00:59Z", "a", ["y"])];
        expect firsts == [(tags, ..), (["x"])];
        send views [("2027-01-01T10:01:00Z", "a", ["z"])];
        expect firsts == [(tags, ..), (["x"]), (["z"])];
    }

    test a_watermark_can_be_a_parameter((time, n) in [("2027-01-01T10:00:59Z", 0), ("2027-01-01T10:01:00Z", 1)]) {
        send clicks [("2027-01-01T10:00:05Z", "a")];
        watermark clicks time;
        expect clicks.window(at, tumbling(1m)).agg(n = count()).agg(windows = count()) == [(windows), (n)];
    }

    test steps_that_need_the_last_row_say_what_to_use {
        given other = stream(user: String);
        given users = [(user), ("a")];
        expect clicks.sort_by(at) fails "put `.window(…)` before it";
        expect clicks.limit(1) fails "put `.window(…)` before it";
        expect clicks.group_by(user).over(n = count()) fails "put `.window(…)` before it";
        expect clicks.distinct(user) fails "at within 1h";
        expect clicks.join(other, user) fails "bound of time";
        expect clicks.full_join(users, user) fails "put the stream on the left";
        expect clicks.group_by(user).agg(n = count()).sort_by(n) fails "only row-wise steps";
    }

    #[cases(32)]
    test a_window_can_have_a_generated_length(minutes in any(1..90)) {
        send clicks any();
        close clicks;
        expect clicks.inspect().window(at, tumbling(TimeDelta::minutes(minutes))).over(n = count())
            .all(|at, window_start, window_end| window_start <= at && at < window_end);
    }

    test a_generated_stream_equals_its_table {
        given sent = any(at: Timestamp, user: String in ["a", "b"]);
        send clicks sent;
        close clicks;
        expect clicks.window(at, session(1m)).group_by(user).agg(n = count())
            == sent.window(at, session(1m)).group_by(user).agg(n = count());
    }

    test each_generated_row_is_counted_or_late {
        flow (counts, late) = clicks.watermark(at, 10s).window(at, tumbling(1m)).agg(n = count()).trap();
        send clicks any(user in ["a", "b"]);
        close clicks;
        expect counts.select(n).union(late.map(n = 1).select(n)).agg(n = sum(n)).fill_null(n = 0) == clicks.agg(n = count());
    }
}
