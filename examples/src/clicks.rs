//! Clicks per page and minute, on a stream that repeats rows and delivers some late.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub struct Click {
    pub id: i64,
    pub at: Timestamp,
    pub page: String,
}

pipeline! {
    /// Waits ten seconds for stragglers. Any that come after their minute has closed are the second table.
    pub fn per_minute(clicks: Table<Click>) -> ({ page: String, minute: Timestamp, n: i64 }, { id: i64 }) {
        flow (counts, late) = clicks
            .watermark(at, 10s)
            .distinct(id, at within 1h)
            .window(at, tumbling(1m))
            .group_by(page)
            .agg(n = count())
            .trap();
        (counts.rename(minute = window_start).drop(window_end), late.select(id))
    }
}

pipeline_test! {
    given clicks: Click = stream();

    test a_minute_is_reported_ten_seconds_after_it_ends {
        flow (counts, late) = per_minute(clicks);
        send clicks [(1, "2027-01-01T10:00:05Z", "home"), (2, "2027-01-01T10:01:09Z", "home")];
        expect counts == [];

        send clicks [(3, "2027-01-01T10:00:59Z", "home"), (4, "2027-01-01T10:01:10Z", "cart")];
        expect counts == [(page, minute, n), ("home", "2027-01-01T10:00:00Z", 2)];

        send clicks [(5, "2027-01-01T10:00:30Z", "home")];
        expect late == [(id), (5)];
    }

    test a_click_that_is_sent_again_after_a_crash_counts_once {
        flow (counts, late) = per_minute(clicks);
        send clicks [(1, "2027-01-01T10:00:05Z", "home")];
        restart;
        send clicks [(1, "2027-01-01T10:00:05Z", "home")];
        close clicks;
        expect counts == [(n, ..), (1)];
        expect late == [];
    }

    test no_click_is_lost {
        flow (counts, late) = per_minute(clicks);
        send clicks any(page in ["home", "cart"]).unique(id);
        close clicks;
        flow seen = counts.select(n).union(late.map(n = 1).select(n));
        expect seen.agg(n = sum(n)).fill_null(n = 0) == clicks.agg(n = count());
    }
}
