//! Four kinds of property that hold for any input, so that the rows can be generated.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub struct Payment {
    pub id: i64,
    pub email: String,
    pub region_id: Option<i64>,
    #[schema(decimal(12, 2))]
    pub amount: Decimal,
    pub at: Timestamp,
}

pipeline! {
    /// A payment with no known region is kept, under "unknown".
    pub fn by_region(payments: { region_id: Option<i64>, amount: Decimal }, regions: { id: i64, region: String })
        -> { region: String, total: Decimal }
    {
        payments
            .left_join(regions, region_id == id)
            .fill_null(region = "unknown")
            .group_by(region)
            .agg(total = sum(amount))
    }

    pub fn tidy(payments: { email: String }) -> { .. } {
        payments.map(email = |email| email.trim().to_ascii_lowercase()).filter(|email| email.contains('@'))
    }

    pub fn latest_by_limit(payments: Table<Payment>) -> Table<Payment> {
        payments.group_by(email).sort_by(desc(at), id).limit(1)
    }

    pub fn latest_by_rank(payments: Table<Payment>) -> Table<Payment> {
        payments.group_by(email).sort_by(desc(at), id).over(rank = number()).filter(|rank| rank == 1).drop(rank)
    }

    pub fn with_domain(payments: { email: String }) -> { domain: Option<String>, .. } {
        payments.map(domain = |email| email.rsplit_once('@').map(|(_, domain)| domain))
    }
}

pipeline_test! {
    given payments: Payment = any().unique(id);

    /// Totals are conserved. With `join` for `left_join`, or without `.unique(id)`, this fails.
    test no_money_is_lost_or_doubled {
        given regions = any(id: i64, region: String).unique(id);
        expect by_region(payments, regions).agg(total = sum(total)) == payments.agg(total = sum(amount));
    }

    /// Idempotence: a job that is run twice does no more than one that is run once.
    test tidying_twice_changes_nothing {
        expect tidy(tidy(payments)) == tidy(payments);
    }

    /// Two implementations agree: the way to check a rewrite.
    test both_ways_to_the_latest_payment_agree {
        expect latest_by_limit(payments) == latest_by_rank(payments);
    }

    /// It never fails, whatever the text.
    test any_email_can_be_split {
        expect with_domain(payments) succeeds;
    }
}
