use pipeline_test::prelude::*;

#[derive(Schema)]
pub struct Click {
    at: Timestamp,
    user: String,
}

#[derive(Schema, Clone, Copy)]
pub enum Level {
    Low,
    #[schema(id = 5)]
    High,
    Highest,
}

#[derive(Schema, Clone)]
pub struct Inner {
    #[schema(id = 1)]
    level: Level,
    #[schema(id = 20)]
    note: Option<String>,
}

/// As in `tests/data/every.thrift`.
#[derive(Schema)]
pub struct Every {
    #[schema(id = 1)]
    flag: bool,
    #[schema(id = 2)]
    tiny: i8,
    #[schema(id = 3)]
    small: u8,
    #[schema(id = 4)]
    large: u64,
    #[schema(id = 5)]
    ratio: f64,
    #[schema(id = 6)]
    text: String,
    #[schema(id = 7, decimal(12, 2))]
    price: Decimal,
    #[schema(id = 8)]
    day: Date,
    #[schema(id = 9)]
    at: Timestamp,
    #[schema(id = 10)]
    flags: Vec<bool>,
    #[schema(id = 11)]
    counts: BTreeMap<String, i32>,
    #[schema(id = 300)]
    inner: Option<Inner>,
    #[schema(id = 12)]
    inners: Vec<Inner>,
}

pipeline! {
    pub fn copy(events: { id: i64 }) -> { id: i64 } { events.assert(|id| id != 13, "13 is unlucky") }

    pub fn passed(events: { id: i64 }) -> { .. } { events }

    pub fn every(events: Table<Every>) -> Table<Every> { events }

    pub fn with_late(events: Table<Click>) -> ({ user: String, window_start: Timestamp, n: i64 }, { user: String }) {
        flow (counts, late) = events.watermark(at, 10s).window(at, tumbling(1m)).group_by(user).agg(n = count()).trap();
        (counts.drop(window_end), late.select(user))
    }

    pub fn per_minute(events: Table<Click>) -> { user: String, window_start: Timestamp, n: i64 } {
        events.watermark(at, 10s).window(at, tumbling(1m)).group_by(user).agg(n = count()).drop(window_end)
    }

    pub fn totals(events: { user: String }) -> { user: String, n: i64 } { events.group_by(user).agg(n = count()) }

    pub fn unclocked(events: Table<Click>) -> { n: i64 } {
        events.window(at, tumbling(1m)).agg(n = count()).select(n)
    }

    pub fn waits(events: { id: i64 }) -> { wait: TimeDelta } { events.map(wait = 1s).select(wait) }

    pub fn priced(sales: { item: String }, prices: { item: String, price: f64 }, least: f64) -> { price: f64 } {
        sales.join(prices, item).filter(|price| price >= least).select(price)
    }

    pub fn credited(orders: Table<Click>, ads: { shown_at: Timestamp, user: String, ad: i64 }) -> { ad: Option<i64> } {
        orders.watermark(at, 0s).left_join(ads.watermark(shown_at, 0s), user, shown_at in at - 1h ..= at).select(ad)
    }
}
