//! Joins of a stream with a table, and within a bound of time.

use pipeline_test::prelude::*;

pipeline_test! {
    given clicks = stream(at: Timestamp, user: String);
    given ads = stream(shown_at: Timestamp, user: String, ad: i64);

    test a_stream_joins_a_table {
        given users = [(user, plan), ("a", "free")];
        send clicks [("2027-01-01", "a"), ("2027-01-01", "b")];
        expect clicks.left_join(users, user) == [(user, plan, ..), ("a", "free"), ("b", null)];
        expect clicks.anti_join(users, user) == [(user, ..), ("b")];
        expect users.join(clicks, user) == [(user, ..), ("a")];
    }

    test a_table_within_a_bound_waits_for_no_watermark {
        given shown = [(shown_at: Timestamp, user, ad), ("2027-01-01T10:00:00Z", "a", 1)];
        watermark clicks "2028-01-01";
        send clicks [("2027-01-01T11:00:00Z", "a"), ("2027-01-01T11:00:01Z", "a")];
        expect clicks.left_join(shown, user, shown_at in at - 1h ..= at) == [(ad, ..), (1), (null)];
    }

    test a_pair_comes_at_once_and_a_lone_row_when_no_partner_can {
        flow joined = clicks.left_join(ads, user, shown_at in at - 1h ..= at);
        send clicks [("2027-01-01T11:00:00Z", "a"), ("2027-01-01T11:00:00Z", "b")];
        send ads [("2027-01-01T10:00:00Z", "a", 1), ("2027-01-01T09:59:59Z", "b", 2)];
        expect joined == [(user, ad, ..), ("a", 1)];
        watermark clicks "2027-01-01T12:00:00Z";
        watermark ads "2027-01-01T11:00:00Z";
        expect joined == [(user, ad, ..), ("a", 1)];
        watermark ads "2027-01-01T11:00:01Z";
        expect joined == [(user, ad, ..), ("a", 1), ("b", null)];
    }

    test a_bound_may_be_open_or_the_other_way_round {
        send clicks [("2027-01-01T11:00:00Z", "a")];
        send ads [("2027-01-01T10:00:00Z", "a", 1), ("2027-01-01T10:30:00Z", "a", 2), ("2027-01-01T11:00:00Z", "a", 3)];
        expect clicks.join(ads, user, shown_at in at - 1h .. at) == [(ad, ..), (1), (2)];
        expect clicks.join(ads, user, at in shown_at .. shown_at + 1h) == [(ad, ..), (2), (3)];
        expect clicks.join(ads, user, shown_at in at - 1h ..= at, |ad| ad != 2) == [(ad, ..), (1), (3)];
        expect clicks.join(ads, user, shown_at in at ..= at - 1h) fails "range of time is empty";
    }

    test a_row_behind_both_watermarks_is_late {
        flow strict = clicks.left_join(ads, user, shown_at in at - 1h ..= at);
        flow lenient = clicks.left_join(ads, user, shown_at in at - 1h ..= at, late: drop);
        watermark clicks "2027-01-01T12:00:00Z";
        close ads;
        send clicks [("2027-01-01T11:59:59Z", "a"), ("2027-01-01T12:00:00Z", "b")];
        close clicks;
        expect strict fails "late";
        expect lenient == [(user, ..), ("b")];
    }

    test a_window_waits_only_for_the_side_that_it_takes_its_time_from {
        flow joined = clicks.join(ads, user, shown_at in at - 1h ..= at).rename(clicked_at = at);
        flow by_click = joined.window(clicked_at, tumbling(1m)).agg(n = count());
        flow by_ad = joined.map(clicked_at = |shown_at| shown_at).window(clicked_at, tumbling(1m)).agg(n = count());
        send ads [("2027-01-01T10:30:00Z", "a", 1)];
        send clicks [("2027-01-01T11:00:00Z", "a")];
        watermark ads "2027-01-01T11:01:00Z";
        watermark clicks "2027-01-01T11:01:00Z";
        expect by_click == [(n, ..), (1)];
        send clicks [("2027-01-01T11:01:00Z", "a")];
        close clicks;
        close ads;
        expect by_ad == [(n, ..), (2)];
    }

    test what_a_join_holds_is_not_late_for_a_window {
        flow unclicked = ads.anti_join(clicks, user, at in shown_at ..= shown_at + 1h);
        flow counts = unclicked.window(shown_at, tumbling(1m)).agg(n = count());
        send ads [("2027-01-01T10:00:00Z", "a", 1)];
        watermark ads "2027-01-01T12:00:00Z";
        watermark clicks "2027-01-01T10:30:00Z";
        expect counts == [];
        watermark clicks "2027-01-01T11:00:01Z";
        expect counts == [(n, ..), (1)];
    }
}
