//! What a taxi firm owes its drivers: ten small pipelines in a chain, tested one by one and as a whole.

use pipeline_test::prelude::*;

/// A line of a taxi meter's log. A meter may report a ride again, with a higher `revision`.
#[derive(Schema, Clone, Debug)]
pub struct Report {
    pub ride_id: i64,
    pub revision: i32,
    pub driver: String,
    pub city: String,
    pub status: String,
    pub started: String,
    pub ended: String,
    pub km: Decimal,
    pub tip: Option<Decimal>,
}

#[derive(Schema, Clone, Debug)]
pub struct Tariff {
    pub city: String,
    pub per_km: Decimal,
    pub per_minute: Decimal,
}

const TOP_KM_PER_MINUTE: i64 = 3;

pipeline! {
    pub fn latest_revision(reports: { ride_id: i64, revision: i32 }) -> { .. } {
        reports.sort_by(desc(revision)).distinct(ride_id)
    }

    pub fn completed(rides: { status: String }) -> { .. } {
        rides.filter(|status| status == "completed")
    }

    pub fn with_times(rides: { started: String, ended: String }) -> { started: Timestamp, ended: Timestamp, .. } {
        rides.try_map(started = |started| started.parse::<Timestamp>(), ended = |ended| ended.parse::<Timestamp>())
    }

    pub fn ended_since(rides: { ended: Timestamp }, start: Timestamp) -> { .. } {
        rides.filter(|ended| ended >= start)
    }

    /// A minute that has begun counts in full.
    pub fn with_minutes(rides: { started: Timestamp, ended: Timestamp }) -> { minutes: i64, .. } {
        rides.assert(|started, ended| started <= ended, "a ride ends after it starts")
            .map(minutes = |started, ended| ((ended - started).num_seconds() + 59) / 60)
    }

    pub fn plausible(rides: { km: Decimal, minutes: i64 }) -> { .. } {
        rides.filter(|km, minutes| km <= Decimal::from(minutes * TOP_KM_PER_MINUTE))
    }

    /// An inner join would lose the rides of a city without a tariff, and nobody would know.
    pub fn with_fare(rides: { city: String, km: Decimal, minutes: i64 }, tariffs: Table<Tariff>)
        -> { fare: Decimal, .. }
    {
        rides.left_join(tariffs, city)
            .try_map(fare = |km, minutes, per_km, per_minute| {
                let (per_km, per_minute) = per_km.zip(per_minute).ok_or("no tariff for this city")?;
                Ok((km * per_km + Decimal::from(minutes) * per_minute).round_dp(2))
            })
            .drop(per_km, per_minute)
    }

    pub fn at_least(rides: { fare: Decimal }, minimum: Decimal) -> { .. } {
        rides.map(fare = |fare| fare.max(minimum))
    }

    /// The firm takes its commission from the fare, never from the tip.
    pub fn with_earnings(rides: { fare: Decimal, tip: Option<Decimal> }, commission: Decimal)
        -> { earnings: Decimal, .. }
    {
        rides.map(earnings = |fare, tip| fare - (fare * commission).round_dp(2) + tip.unwrap_or_default())
    }

    pub fn by_driver(rides: { driver: String, earnings: Decimal }) -> { driver: String, rides: i64, owed: Decimal } {
        rides.group_by(driver).agg(rides = count(), owed = sum(earnings))
    }

    pub fn payouts(
        reports: Table<Report>,
        tariffs: Table<Tariff>,
        start: Timestamp,
        minimum: Decimal,
        commission: Decimal,
    ) -> { driver: String, rides: i64, owed: Decimal } {
        reports
            .pipe(latest_revision)
            .pipe(completed)
            .pipe(with_times)
            .pipe(ended_since, start)
            .pipe(with_minutes)
            .pipe(plausible)
            .pipe(with_fare, tariffs)
            .pipe(at_least, minimum)
            .pipe(with_earnings, commission)
            .pipe(by_driver)
    }
}

pipeline_test! {
    given tariffs: Tariff = [
        (city,    per_km, per_minute),
        ("Porto", 1.00,   0.50),
        ("Ghent", 2.00,   0.25),
    ];

    test the_latest_revision_wins {
        given reports = [(ride_id, revision, km), (1, 2, 5), (1, 1, 50), (2, 1, 7)];
        expect latest_revision(reports) == [(ride_id, km, ..), (1, 5), (2, 7)];
    }

    test a_begun_minute_counts((ended, minutes) in [
        ("2027-01-31 10:00:00", 0),
        ("2027-01-31 10:01:00", 1),
        ("2027-01-31 10:01:01", 2),
    ]) {
        expect with_minutes([(started, ended), ("2027-01-31 10:00", ended)]) == [(minutes, ..), (minutes)];
    }

    test a_clock_that_runs_backwards_stops_the_job {
        given rides = [(started, ended), ("2027-01-31 10:00", "2027-01-31 09:59")];
        expect with_minutes(rides) fails "ends after it starts";
    }

    test a_city_without_a_tariff_stops_the_job {
        expect with_fare([(city, km, minutes), ("Oslo", 1, 1)], tariffs) fails "no tariff";
    }

    test tips_are_free_of_commission {
        given rides = [(fare, tip), (10, 5), (10, null)];
        expect with_earnings(rides, 0.20) == [(tip, earnings, ..), (5, 13), (null, 8)];
    }

    // Twelve tests. Ana's fares are 20.00 on the 5th, and 4.00 with a tip of 1.00 on the 20th; Ben's is 15.00.
    test the_whole_chain(
        (start, ana_rides, minimum, commission, ana, ben) in [
            ("2027-01-01", 2, 0,  0,    25.00, 15.00),
            ("2027-01-01", 2, 0,  0.10, 22.60, 13.50),
            ("2027-01-01", 2, 6,  0,    27.00, 15.00),
            ("2027-01-01", 2, 6,  0.10, 24.40, 13.50),
            ("2027-01-01", 2, 18, 0,    39.00, 18.00),
            ("2027-01-01", 2, 18, 0.10, 35.20, 16.20),
            ("2027-01-15", 1, 0,  0,    5.00,  15.00),
            ("2027-01-15", 1, 0,  0.10, 4.60,  13.50),
            ("2027-01-15", 1, 6,  0,    7.00,  15.00),
            ("2027-01-15", 1, 6,  0.10, 6.40,  13.50),
            ("2027-01-15", 1, 18, 0,    19.00, 18.00),
            ("2027-01-15", 1, 18, 0.10, 17.20, 16.20),
        ],
    ) {
        given reports: Report = [
            (ride_id, revision, driver, city,    status,      started,                ended,                  km,  tip),
            (1,       1,        "ana",  "Porto", "completed", "2027-01-05T08:00:00Z", "2027-01-05T08:20:00Z", 10,  null),
            (2,       1,        "ana",  "Porto", "completed", "2027-01-20T09:00:00Z", "2027-01-20T09:03:30Z", 2,   null),
            (2,       2,        "ana",  "Porto", "completed", "2027-01-20T09:00:00Z", "2027-01-20T09:03:30Z", 2,   1),
            (3,       1,        "ben",  "Ghent", "completed", "2027-01-21T23:50:00Z", "2027-01-22T00:10:00Z", 5,   null),
            (4,       1,        "ben",  "Ghent", "cancelled", "2027-01-23T10:00:00Z", "",                     0,   null),
            (5,       1,        "ben",  "Ghent", "completed", "2027-01-24T10:00:00Z", "2027-01-24T10:05:00Z", 900, null),
        ];
        expect payouts(reports, tariffs, start, minimum, commission) == [
            (driver, rides,     owed),
            ("ana",  ana_rides, ana),
            ("ben",  1,         ben),
        ];
    }
}
