//! Bills advertisers by the hour, from a topic of events to a Delta table.

use pipeline_test::prelude::*;

/// The ids are those of `events.thrift`.
#[derive(Schema, Clone, Debug)]
pub struct Event {
    #[schema(id = 1)]
    pub id: String,
    #[schema(id = 2)]
    pub at: Timestamp,
    #[schema(id = 3)]
    pub action: Action,
    #[schema(id = 4)]
    pub ad: Ad,
    #[schema(id = 5)]
    pub viewer: Option<Viewer>,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Impression = 1,
    Click = 2,
}

#[derive(Schema, Clone, Debug)]
pub struct Ad {
    #[schema(id = 1)]
    pub campaign: String,
    /// What a click costs, in millionths of the currency.
    #[schema(id = 2)]
    pub bid_micros: i64,
}

#[derive(Schema, Clone, Debug)]
pub struct Viewer {
    #[schema(id = 1)]
    pub country: String,
    #[schema(id = 2)]
    pub is_bot: bool,
}

pipeline! {
    /// Bills each campaign for its clicks in each hour. Bots are free, and an event that comes twice counts once.
    fn billing(events: Table<Event>) -> { campaign: String, hour: Timestamp, impressions: i64, clicks: i64, cost: Decimal } {
        events
            .watermark(at, 5m)
            .distinct(id, at within 1h)
            .filter(|viewer| viewer.is_none_or(|viewer| !viewer.is_bot))
            .map(
                campaign = |ad| ad.campaign,
                cost = |action, ad| Decimal::new(if action == Action::Click { ad.bid_micros } else { 0 }, 6),
            )
            .window(at, tumbling(1h))
            .group_by(campaign)
            .agg(
                impressions = count().filter(|action| action == Action::Impression),
                clicks = count().filter(|action| action == Action::Click),
                cost = sum(cost),
            )
            .rename(hour = window_start)
            .drop(window_end)
    }
}

pipeline_test_job::main!(billing);

pipeline_test! {
    // The same cases as the regression run, with no broker.
    test the_cases_give_the_expected_bills {
        given events: Event = stream();
        flow bills = billing(events);
        send events file("cases.csv");
        close events;
        expect bills == file("expected.csv");
    }

    test an_hour_is_billed_five_minutes_after_its_end {
        given events: Event = stream();
        flow bills = billing(events);
        send events [(id, at), ("a", "2027-01-01T10:59:00Z"), ("b", "2027-01-01T11:04:59Z")]
            with (action = Action::Click, ad = Ad { campaign: "shoes", bid_micros: 250_000 }, ..);
        expect bills == [];
        send events [(id, at), ("c", "2027-01-01T11:05:00Z")] with (..);
        expect bills == [(campaign, hour, clicks, cost, ..), ("shoes", "2027-01-01T10:00:00Z", 1, 0.25)];
    }
}
