//! TPC-H queries 1, 3 and 5, which are those that `tests/` checks.

#[allow(dead_code, reason = "the tests have more queries")]
#[path = "../../../../tests/src/tpch/queries.rs"]
mod queries;

use pipeline_test::prelude::*;

use self::queries::{local_supplier_volume, pricing_summary, shipping_priority};
use crate::{Inputs, Job, collect};

#[derive(Schema)]
pub struct Item {
    orderkey: i64,
    suppkey: i64,
    quantity: i64,
    #[schema(decimal(15, 2))]
    price: Decimal,
    #[schema(decimal(15, 2))]
    discount: Decimal,
    #[schema(decimal(15, 2))]
    tax: Decimal,
    flag: String,
    status: String,
    shipped: Date,
}

#[derive(Schema)]
pub struct Order {
    orderkey: i64,
    custkey: i64,
    ordered: Date,
    priority: i32,
}

#[derive(Schema)]
pub struct Customer {
    custkey: i64,
    nationkey: i64,
    segment: String,
}

#[derive(Schema)]
pub struct Supplier {
    suppkey: i64,
    nationkey: i64,
}

#[derive(Schema)]
pub struct Nation {
    nationkey: i64,
    nation: String,
    regionkey: i64,
}

#[derive(Schema)]
pub struct Region {
    regionkey: i64,
    region: String,
}

pub fn job(name: &str, inputs: &Inputs) -> Option<Job> {
    let table = |name| inputs.table(name);
    let date = |text: &str| text.parse::<Date>().expect("it is a date");
    Some(match name {
        "q1" => collect(pricing_summary(table("items"), date("1998-09-02"))),
        "q3" => collect(shipping_priority(
            table("items"),
            table("orders"),
            table("customers"),
            "BUILDING",
            date("1995-03-15"),
        )),
        "q5" => {
            let [items, orders, customers, suppliers, nations, regions] =
                ["items", "orders", "customers", "suppliers", "nations", "regions"].map(table);
            collect(local_supplier_volume(
                items,
                orders,
                customers,
                suppliers,
                nations,
                regions,
                "ASIA",
                date("1994-01-01"),
            ))
        }
        _ => return None,
    })
}
