use pipeline_test::prelude::*;

#[derive(Schema)]
struct Change {
    id: i64,
    version: i64,
    status: String,
    total: f64,
}

pipeline! {
    extern "polars" fn current_orders(log: Table<Change>) -> { id: i64, total: f64 } = crate::current_orders;
}

pipeline_test! {
    test keeps_the_last_version {
        given log = [
            (id, version, status,      total),
            (1,  2,       "paid",      12.5),
            (1,  1,       "open",      10),
            (2,  1,       "open",      7),
            (2,  2,       "cancelled", 7),
        ];
        expect current_orders(log) == [(id, total), (1, 12.5)];
    }

    test no_order_appears_twice {
        given log: Change = any(status in ["open", "paid", "cancelled"]).unique(id, version);
        expect current_orders(log).unique(id);
    }
}
#[test]
fn the_minimum_itself_is_enough() {
    let orders = table!("polars", [(id: i64, total: f64), (1, 9.5), (2, 10)]);
    assert_table!("polars", crate::at_least(&orders, 10.0).unwrap(), [(id, total), (2, 10)]);
}
