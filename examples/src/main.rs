//! Calls the shop's pipelines as production code would: typed rows in, typed rows out, errors as values.

use examples::shop::{DailyRevenue, Item, RawOrder, revenue_report, stage_orders};
use pipeline_test::prelude::*;

#[derive(Schema)]
struct Rejected {
    order_id: i64,
    reason: String,
}

fn main() -> Result<(), pipeline_test::Error> {
    let order = |order_id, placed: &str, status: &str| RawOrder {
        order_id,
        customer_id: 7,
        placed: placed.into(),
        status: status.into(),
    };
    let item = |order_id, qty, cents| Item { order_id, qty, price: Decimal::new(cents, 2), discount: None };
    let orders = [
        order(1, "2027-03-01", "paid"),
        order(2, "2027-03-01", "paid"),
        order(3, "2027-03-02", "returned"),
        order(4, "2027-03-03", "paid"),
        order(5, "2027-03-03", "lost"),
    ];
    let items = [item(1, 2, 1999), item(1, 1, 450), item(2, 1, 1200), item(3, 1, 8900), item(4, 3, 725)];

    let report = revenue_report(&orders, &items);
    println!("day         orders  revenue  to date");
    for DailyRevenue { day, orders, revenue, to_date } in report.rows()? {
        println!("{day}  {orders:>6}  {revenue:>7.2}  {to_date:>7.2}");
    }

    let (_, rejected) = stage_orders(&orders);
    for Rejected { order_id, reason } in rejected.rows()? {
        println!("\nOrder {order_id} was rejected: {reason}");
    }

    println!("\nThe plan:\n{}", report.plan()?);
    Ok(())
}
