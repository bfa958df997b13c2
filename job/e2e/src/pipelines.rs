use pt::prelude::*;

#[derive(Schema, Clone, Debug)]
pub struct Sale {
    id: i64,
    shop: Option<String>,
    units: i64,
}

#[derive(Schema, Clone, Copy, Debug)]
pub enum Level {
    Low,
    #[schema(rename = "very-high")]
    VeryHigh,
}

pipeline! {
    pub fn copy(sales: Table<Sale>) -> Table<Sale> { sales }

    /// Adds up the units of each shop.
    ///
    /// Small sales are left out.
    ///
    /// ```text
    /// An example is no help.
    /// ```
    pub fn totals(sales: Table<Sale>, at_least: i64) -> { shop: Option<String>, units: i64 } {
        sales.filter(|units| units >= at_least).group_by(shop).agg(units = sum(units))
    }

    pub fn large(sales: { units: i64 }) -> { .. } { sales.filter(|units| units > 1) }

    pub fn scaled(sales: Table<Sale>, factor: i64) -> { units: i64 } {
        sales.map(units = |units| units * factor).select(units)
    }

    pub fn split(sales: Table<Sale>) -> ({ id: i64 }, { id: i64, each: i64 }) {
        (
            sales.filter(|units| units > 1).select(id),
            sales.filter(|units| units <= 1).map(each = |units| 12 / units).select(id, each),
        )
    }

    pub fn priced(sales: Table<Sale>, unit_prices: { id: i64, price: i64 }) -> { id: i64, due: i64 } {
        sales.join(unit_prices, id).map(due = |units, price| units * price).select(id, due)
    }

    pub fn shares(sales: Table<Sale>) -> { shop: Option<String>, n: i64 } {
        flow large = sales.filter(|units| units > 1).select(shop);
        sales.select(shop).union(large).group_by(shop).agg(n = count())
    }

    pub fn firsts(sales: Table<Sale>) -> Table<Sale> { sales.distinct(id) }

    pub fn latest(sales: Table<Sale>) -> { id: i64, shop: Option<String> } { sales.group_by(id).agg(shop = max(shop)) }

    pub fn newest(sales: Table<Sale>) -> { group: i64, id: i64, shop: Option<String> } {
        sales.map(group = |id| id % 3000).group_by(group).agg(id = max(id), shop = max(shop))
    }

    pub fn top(sales: Table<Sale>) -> Table<Sale> { sales.sort_by(desc(units)).limit(3) }

    pub fn echo(
        one: { id: i64 },
        day: Date,
        at: Option<Timestamp>,
        wait: TimeDelta,
        price: Decimal,
        ratio: Option<f64>,
        loud: bool,
        sizes: Vec<u8>,
        level: Level,
        name: &str,
        tags: &[String],
        output: Option<String>,
    ) -> { text: String } {
        let seconds = wait.num_seconds();
        let said = format!("{day} {at:?} {seconds} {price} {ratio:?} {loud} {sizes:?} {level:?} {name} {tags:?} {output:?}");
        one.map(text = |id| format!("{id} {said}").replace([',', '"'], "")).select(text)
    }

    pub fn every(sales: { id: i64 }, parts: i64) -> { id: i64 } {
        let step = 12 / parts;
        sales.filter(|id| id % step == 0)
    }
}
