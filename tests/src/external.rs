//! `extern` pipelines.

use arrow_array::RecordBatch;
use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Order {
    id: i64,
    shop: String,
}

fn of_shop(orders: Vec<Order>, shop: &str) -> Result<(Vec<Order>, Vec<Order>), String> {
    Ok(orders.into_iter().partition(|order| order.shop == shop))
}

pipeline! {
    extern "rows" fn split(orders: Table<Order>, shop: &str) -> (Table<Order>, Table<Order>) = of_shop;
    extern "arrow" async fn same(orders: Table<Order>) -> Table<Order> = |orders: RecordBatch| async { orders };
}

pipeline_test! {
    test composes {
        given orders = [(id, shop), (1, "a"), (2, "b")];
        flow (ours, theirs) = split(same(orders), "a");
        expect ours == [(id, shop), (1, "a")];
        expect theirs == [(id, shop), (2, "b")];
    }
}
