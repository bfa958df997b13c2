//! Credits purchases to the ads that were shown in the hour before: a join of two streams.

use pipeline_test::prelude::*;

pipeline! {
    /// A row for each ad that led to a purchase, and one with no campaign for a purchase that none led to.
    pub fn attribute(
        purchases: { at: Timestamp, user: String },
        ads: { shown_at: Timestamp, user: String, campaign: String },
    ) -> { campaign: Option<String>, .. } {
        purchases.left_join(ads, user, shown_at in at - 1h ..= at).drop(shown_at)
    }

    /// A table that is kept up to date.
    pub fn revenue(credited: { campaign: Option<String>, total: Decimal }) -> { campaign: String, total: Decimal } {
        credited.fill_null(campaign = "organic").group_by(campaign).agg(total = sum(total))
    }
}

pipeline_test! {
    given purchases = stream(at: Timestamp, user: String, total: Decimal);
    given ads = stream(shown_at: Timestamp, user: String, campaign: String);

    test an_ad_may_arrive_after_its_purchase {
        flow credited = attribute(purchases, ads);
        send purchases [("2027-01-01T11:00:00Z", "ann", 19.99)];
        expect credited == [];
        send ads [("2027-01-01T10:30:00Z", "ann", "winter"), ("2027-01-01T09:59:59Z", "ann", "too early")];
        expect credited == [(campaign, total, ..), ("winter", 19.99)];
    }

    test a_purchase_is_organic_once_no_ad_can_arrive {
        flow totals = revenue(attribute(purchases, ads));
        send ads [("2027-01-01T10:30:00Z", "ann", "winter")];
        send purchases [("2027-01-01T11:00:00Z", "ann", 20), ("2027-01-01T11:00:00Z", "bob", 5)];
        expect totals == [(campaign, total), ("winter", 20)];

        watermark purchases "2027-01-01T11:05:00Z";
        watermark ads "2027-01-01T11:05:00Z";
        send purchases [("2027-01-01T11:20:00Z", "ann", 1.50)];
        expect totals == [(campaign, total), ("winter", 21.50), ("organic", 5)];
    }
}
