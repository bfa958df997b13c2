//! A type 2 slowly changing dimension: each night's snapshot of the customers is merged into their history.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub struct Customer {
    pub id: i64,
    pub tier: String,
    pub city: Option<String>,
}

/// A customer as they were from `valid_from` until the day before `valid_to`, which is null in the current version.
#[derive(Schema, Clone, Debug)]
pub struct Version {
    pub id: i64,
    pub tier: String,
    pub city: Option<String>,
    pub valid_from: Date,
    pub valid_to: Option<Date>,
}

pipeline! {
    /// Closes the versions that the snapshot no longer has, and opens one for each customer who is new or changed.
    pub fn merge(history: Table<Version>, snapshot: Table<Customer>, today: Date) -> Table<Version> {
        flow closed = history.filter(|valid_to| valid_to.is_some());
        flow current = history.filter(|valid_to| valid_to.is_none());
        flow incoming = snapshot
            .group_by(id).over(copies = count())
            .assert(|copies| copies == 1, "a snapshot has each customer once")
            .drop(copies);

        // Null keys never join, so `city` is compared in the condition, where `None == None`.
        flow unchanged = current.semi_join(
            incoming.rename(new_city = city), id, tier, |city, new_city| city == new_city,
        );
        flow ended = current.anti_join(unchanged, id).map(valid_to = today);
        flow opened = incoming.anti_join(unchanged, id).map(valid_from = today, valid_to: Option<Date> = null);

        closed.union(unchanged).union(ended).union(opened)
    }

    /// Gives each fact the tier that its customer had on that day.
    pub fn with_tier(facts: { customer_id: i64, day: Date }, history: Table<Version>) -> { tier: Option<String>, .. } {
        facts
            .left_join(history, customer_id == id, |day, valid_from, valid_to| {
                valid_from <= day && valid_to.is_none_or(|valid_to| day < valid_to)
            })
            .drop(city, valid_from, valid_to)
    }
}

pipeline_test! {
    given history: Version = [
        (id, tier,    city,   valid_from,   valid_to),
        (1,  "basic", "Lyon", "2026-01-01", "2026-06-01"),
        (1,  "gold",  "Lyon", "2026-06-01", null),
        (2,  "basic", null,   "2026-03-01", null),
        (3,  "basic", "Graz", "2026-04-01", null),
    ];
    // 1 has moved, 2 is as before, 3 has left and 4 is new.
    given snapshot: Customer = [
        (id, tier,    city),
        (1,  "gold",  "Nice"),
        (2,  "basic", null),
        (4,  "basic", "Bern"),
    ];

    test changes_close_a_version_and_open_the_next {
        flow merged = merge(history, snapshot, "2027-01-01");
        expect merged == [
            (id, tier,    city,   valid_from,   valid_to),
            (1,  "basic", "Lyon", "2026-01-01", "2026-06-01"),
            (1,  "gold",  "Lyon", "2026-06-01", "2027-01-01"),
            (1,  "gold",  "Nice", "2027-01-01", null),
            (2,  "basic", null,   "2026-03-01", null),
            (3,  "basic", "Graz", "2026-04-01", "2027-01-01"),
            (4,  "basic", "Bern", "2027-01-01", null),
        ];
        // The current versions are the snapshot.
        expect merged.filter(|valid_to| valid_to.is_none()).select(id, tier, city) == snapshot;
    }

    test loading_a_snapshot_again_changes_nothing {
        flow once = merge(history, snapshot, "2027-01-01");
        expect merge(once, snapshot, "2027-01-02") == once;
    }

    test the_first_load_opens_every_customer {
        expect merge([], snapshot, "2027-01-01") == [
            (id, valid_from,   valid_to, ..),
            (1,  "2027-01-01", null),
            (2,  "2027-01-01", null),
            (4,  "2027-01-01", null),
        ];
    }

    test null_is_a_value_like_any_other((before, after, versions) in [
        (null,   null,   1),
        (null,   "Lyon", 2),
        ("Lyon", null,   2),
        (null,   "",     2),
    ]) {
        given old: Version = [(id, city), (1, before)] with (..);
        given new: Customer = [(id, city), (1, after)] with (..);
        expect merge(old, new, "2027-01-01").agg(n = count()) == [(n), (versions)];
    }

    test a_customer_twice_in_a_snapshot_stops_the_load {
        given twice: Customer = [(id, tier), (1, "gold"), (1, "basic")] with (..);
        expect merge(history, twice, "2027-01-01") fails "each customer once";
    }

    test a_fact_sees_the_version_of_its_day {
        given orders = [(day), ("2025-12-31"), ("2026-05-31"), ("2026-06-01")] with (customer_id = 1);
        expect with_tier(orders, history) == [
            (day,          tier, ..),
            ("2025-12-31", null),
            ("2026-05-31", "basic"),
            ("2026-06-01", "gold"),
        ];
    }
}
