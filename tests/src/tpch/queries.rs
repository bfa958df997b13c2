//! The queries. The benchmarks run them too.

use pipeline_test::chrono::Months;
use pipeline_test::prelude::*;

use super::{Customer, Item, Nation, Order, Region, Supplier};

pipeline! {
    fn with_net(items: { price: Decimal, discount: Decimal }) -> { net: Decimal, .. } {
        items.map(net = |price, discount| price * (Decimal::ONE - discount))
    }

    pub fn pricing_summary(items: Table<Item>, until: Date) -> {
        flag: String, status: String, units: i64, gross: Decimal, net: Decimal, charge: Decimal,
        mean_units: f64, mean_price: Decimal, mean_discount: Decimal, n: i64,
    } {
        items.filter(|shipped| shipped <= until)
            .pipe(with_net)
            .map(charge = |net, tax| net * (Decimal::ONE + tax))
            .group_by(flag, status)
            .agg(
                units = sum(quantity), gross = sum(price), net = sum(net), charge = sum(charge),
                mean_units = mean(quantity), mean_price = mean(price), mean_discount = mean(discount), n = count(),
            )
            .sort_by(flag, status)
    }

    pub fn shipping_priority(items: Table<Item>, orders: Table<Order>, customers: Table<Customer>, wanted: &str, day: Date)
        -> { orderkey: i64, ordered: Date, priority: i32, revenue: Decimal }
    {
        flow open = orders.filter(|ordered| ordered < day).join(customers.filter(|segment| segment == wanted), custkey);
        items.filter(|shipped| shipped > day)
            .join(open, orderkey)
            .pipe(with_net)
            .group_by(orderkey, ordered, priority)
            .agg(revenue = sum(net))
            .sort_by(desc(revenue), ordered)
            .limit(10)
    }

    pub fn local_supplier_volume(
        items: Table<Item>, orders: Table<Order>, customers: Table<Customer>, suppliers: Table<Supplier>,
        nations: Table<Nation>, regions: Table<Region>, wanted: &str, start: Date,
    ) -> { nation: String, revenue: Decimal } {
        let year = start..start + Months::new(12);
        flow locals = customers.join(nations, nationkey).join(regions.filter(|region| region == wanted), regionkey);
        items.join(orders.filter(|ordered| year.contains(&ordered)).join(locals, custkey), orderkey)
            .join(suppliers, suppkey, nationkey)
            .pipe(with_net)
            .group_by(nation)
            .agg(revenue = sum(net))
            .sort_by(desc(revenue))
    }

    pub fn revenue_change(items: Table<Item>, start: Date, rate: Decimal, below: i64) -> { revenue: Option<Decimal> } {
        let year = start..start + Months::new(12);
        let cent: Decimal = 0.01;
        items.filter(|shipped, quantity| year.contains(&shipped) && quantity < below)
            .filter(|discount| (discount - rate).abs() <= cent)
            .map(saved = |price, discount| price * discount)
            .agg(revenue = sum(saved))
    }
}
