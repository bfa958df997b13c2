//! TPC-H queries 1, 3, 5 and 6. The expected rows are DuckDB's, which `tests/tpch/answers.py` confirms.

mod data;
mod queries;

use pipeline_test::prelude::*;

use self::data::{Customer, Item, Nation, Order, Region, Supplier};
use self::queries::{local_supplier_volume, pricing_summary, revenue_change, shipping_priority};

pipeline_test! {
    test queries_give_duckdbs_answers {
        given items: Item = rows(data::lineitem());
        given orders: Order = rows(data::orders());
        given customers: Customer = rows(data::customer());
        given suppliers: Supplier = rows(data::supplier());
        given nations: Nation = rows(data::nation());
        given regions: Region = rows(data::region());

        // DuckDB's mean of decimals is a float.
        expect pricing_summary(items, "1998-09-02") == [
            (flag, status, units, gross, net, charge, mean_units, mean_price, mean_discount, n),
            ("A", "F", 380456, 532348211.65, 505822441.4861, 526165934.000839, 25.575154611454693, 35785.709306937344, 0.05008133906964238, 14876),
            ("N", "F", 8971, 12384801.37, 11798257.2080, 12282485.056933, 25.778735632183906, 35588.50968390804, 0.047758620689655175, 348),
            ("N", "O", 742802, 1041502841.45, 989737518.6346, 1029418531.523350, 25.45498783454988, 35691.1292090744, 0.04993111956409993, 29181),
            ("R", "F", 381449, 534594445.35, 507996454.4067, 528524219.358903, 25.597168165346933, 35874.00653268018, 0.049827539927526504, 14902),
        ] within (mean_price: 0.000000001, mean_discount: 0.000000001);

        expect shipping_priority(items, orders, customers, "BUILDING", "1995-03-15") == [
            (orderkey, revenue, ordered, priority),
            (47714, 267010.5894, "1995-03-11", 0),
            (22276, 266351.5562, "1995-01-29", 0),
            (32965, 263768.3414, "1995-02-25", 0),
            (21956, 254541.1285, "1995-02-02", 0),
            (1637, 243512.7981, "1995-02-08", 0),
            (10916, 241320.0814, "1995-03-11", 0),
            (30497, 208566.6969, "1995-02-07", 0),
            (450, 205447.4232, "1995-03-05", 0),
            (47204, 204478.5213, "1995-03-13", 0),
            (9696, 201502.2188, "1995-02-20", 0),
        ] in order;

        expect local_supplier_volume(items, orders, customers, suppliers, nations, regions, "ASIA", "1994-01-01") == [
            (nation, revenue),
            ("VIETNAM", 1000926.6999),
            ("CHINA", 740210.7570),
            ("JAPAN", 660651.2425),
            ("INDONESIA", 566379.5276),
            ("INDIA", 422874.6844),
        ] in order;

        expect revenue_change(items, "1994-01-01", 0.06, 24) == [
            (revenue),
            (1193053.2253),
        ];
    }
}

#[test]
#[ignore = "tests/tpch/answers.py runs this to get its tables"]
fn write_csv() {
    if let Some(folder) = std::env::var_os("TPCH_FOLDER") {
        data::write_csv(folder.as_ref());
    }
}
