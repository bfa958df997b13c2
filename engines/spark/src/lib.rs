//! The jobs are in `jobs/`. The tests need Java, and a `python3` that has what `requirements.txt` lists.
#![cfg(test)]

use pipeline_test::prelude::*;

#[derive(Schema)]
struct Visit {
    day: Date,
    at: Timestamp,
    host: String,
    status: u16,
}

#[derive(Schema)]
struct Host {
    host: String,
    visits: i64,
    worst_status: u16,
    last_at: Timestamp,
}

pipeline! {
    extern "command" fn daily_visits(visits: Table<Visit>, day: Date) -> Table<Host>
        = ["python3", "jobs/run_query.py", "jobs/daily_visits.sql", day, visits, output];

    extern "command" fn daily_visits_unbounded(visits: Table<Visit>, day: Date) -> Table<Host>
        = ["python3", "jobs/run_query.py", "jobs/daily_visits_unbounded.sql", day, visits, output];
}

pipeline_test! {
    given visits: Visit = [
        (day,          at,                    host,    status),
        ("2027-01-01", "2027-01-01 23:59:59", "a.org", 500),
        ("2027-01-02", "2027-01-02 00:00",    "a.org", 200),
        ("2027-01-02", "2027-01-02 09:30",    "a.org", 404),
        // A broken clock.
        ("2027-01-02", "9999-12-31 00:00",    "b.org", 200),
        ("2027-01-03", "2027-01-03 00:00",    "a.org", 200),
    ];
    given expected: Host = [
        (host,    visits, worst_status, last_at),
        ("a.org", 2,      404,          "2027-01-02 09:30"),
        ("b.org", 1,      200,          "9999-12-31 00:00"),
    ];

    test reads_only_its_own_partition {
        expect daily_visits(visits, "2027-01-02") == expected;
    }

    #[should_panic(expected = "2027-01-03")]
    test catches_a_filter_that_reads_later_partitions {
        expect daily_visits_unbounded(visits, "2027-01-02") == expected;
    }
}
