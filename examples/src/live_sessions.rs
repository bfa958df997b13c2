//! Each user's visits, reported as they end. The same pipeline fills in history from a table.

use pipeline_test::prelude::*;

pipeline! {
    /// A visit ends after half an hour without a view.
    pub fn visits(
        views: { at: Timestamp, user: String, page: String },
    ) -> { user: String, length: TimeDelta, path: Vec<String> } {
        views
            .window(at, session(30m))
            .group_by(user)
            .sort_by(at, page)
            .agg(left_at = max(at), path = collect(page))
            .map(length = |window_start, left_at| left_at - window_start)
            .select(user, length, path)
    }
}

pipeline_test! {
    given views = stream(at, user, page);

    test a_delayed_view_joins_two_visits {
        flow ended = visits(views);
        send views [("2027-01-01T10:00:00Z", "ann", "home"), ("2027-01-01T10:40:00Z", "ann", "pay")];
        send views [("2027-01-01T10:20:00Z", "ann", "cart")];

        watermark views "2027-01-01T11:09:59Z";
        expect ended == [];
        watermark views "2027-01-01T11:10:00Z";
        expect ended == [(user, length, path), ("ann", 40m, ["home", "cart", "pay"])];
    }

    test a_view_of_a_visit_that_was_reported_fails_the_job {
        send views [("2027-01-01T10:00:00Z", "ann", "home")];
        watermark views "2027-01-01T10:30:00Z";
        send views [("2027-01-01T10:10:00Z", "ann", "cart")];
        expect visits(views) fails "late";
    }

    test the_stream_agrees_with_the_backfill {
        given history = any(at: Timestamp, user: String in ["ann", "bob"], page: String);
        send views history;
        close views;
        expect visits(views) == visits(history);
    }
}
