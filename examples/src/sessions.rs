//! Cuts each user's clicks into sessions: a pause of `gap` or longer starts a new one.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub struct Session {
    pub user: String,
    pub session: i64,
    pub start: Timestamp,
    pub length: TimeDelta,
    pub pages: Vec<String>,
}

pipeline! {
    /// Numbers each user's sessions from 1. `click_id` orders the clicks of one instant.
    pub fn with_session(clicks: { click_id: i64, user: String, at: Timestamp }, gap: TimeDelta)
        -> { session: i64, .. }
    {
        clicks
            .group_by(user).sort_by(at, click_id).over(previous = lag(at))
            .map(starts = |at, previous| previous.is_none_or(|previous| at - previous >= gap))
            .group_by(user).sort_by(at, click_id).over(session = scan(0, |session, starts| session + i64::from(starts)))
            .drop(previous, starts)
    }

    pub fn sessions(clicks: { click_id: i64, user: String, at: Timestamp, page: String }, gap: TimeDelta)
        -> Table<Session>
    {
        clicks
            .pipe(with_session, gap)
            .sort_by(at, click_id)
            .group_by(user, session)
            .agg(start = min(at), end = max(at), pages = collect(page))
            .map(length = |start, end| end - start)
            .drop(end)
    }

    /// For each landing page, the share of sessions that went no further.
    pub fn bounce_rate(sessions: { pages: Vec<String> }) -> { landing: String, rate: f64 } {
        sessions
            .map(landing = |pages| pages[0].clone(), bounced = |pages| if pages.len() == 1 { 1.0 } else { 0.0 })
            .group_by(landing)
            .agg(rate = mean(bounced))
    }
}

pipeline_test! {
    given clicks = [
        (click_id, user,  at,                 page),
        (1,        "ann", "2027-01-31 23:40", "/"),
        (2,        "bob", "2027-01-31 23:45", "/"),
        (3,        "ann", "2027-02-01 00:05", "/shoes"),
        (4,        "ann", "2027-02-01 00:30", "/cart"),
        (5,        "ann", "2027-02-01 09:00", "/sale"),
    ];

    test a_session_lasts_while_clicks_keep_coming {
        expect sessions(clicks, 30m) == [
            (user,  session, start,              length, pages),
            ("ann", 1,       "2027-01-31 23:40", 50m,    ["/", "/shoes", "/cart"]),
            ("ann", 2,       "2027-02-01 09:00", 0s,     ["/sale"]),
            ("bob", 1,       "2027-01-31 23:45", 0s,     ["/"]),
        ];
    }

    test a_longer_gap_makes_fewer_sessions((gap, n) in [(1m, 5), (30m, 3), (1d, 2)]) {
        flow found = sessions(clicks, gap);
        expect found.agg(n = count()) == [(n), (n)];
        // Whatever the gap, each click is in exactly one session.
        expect found.flat_map(page = |pages| pages).select(user, page) == clicks.select(user, page);
    }

    test a_pause_of_exactly_the_gap_starts_a_session((at, session) in [
        ("2027-01-31 10:29:59.999999", 1),
        ("2027-01-31 10:30:00",        2),
    ]) {
        given two = [(click_id, at), (1, "2027-01-31 10:00"), (2, at)] with (user = "ann");
        expect with_session(two, 30m) == [(click_id, session, ..), (1, 1), (2, session)];
    }

    // With `.sort_by(at)` alone, the rerun on reordered input would fail this test.
    test clicks_of_one_instant_keep_their_order {
        given tied = [(click_id, page), (1, "/"), (2, "/redirected")] with (user = "ann", at = "2027-01-31 10:00");
        expect sessions(tied, 30m) == [(pages, ..), (["/", "/redirected"])];
    }

    test a_bounce_is_a_session_of_one_page {
        given visits = [(pages), (["/"]), (["/", "/cart"]), (["/", "/"]), (["/sale"])];
        expect bounce_rate(visits) == [(landing, rate), ("/", 0.333), ("/sale", 1)] within 0.001;
    }
}
