//! Queries, scripts and their parameters.

use pipeline_test::prelude::*;

use crate::every_type::EveryType;
use crate::support::{fail_as_noted, failure};

#[derive(Schema)]
struct Order {
    id: i64,
    shop: String,
    qty: i32,
}

struct Layout {
    table: &'static str,
}

const LAYOUT: &Layout = &Layout { table: "orders" };

const MISSPELLED: &str = "SELECT 1;

SELECT id,
       quantity
FROM orders";

pipeline! {
    extern "sql" fn halves(orders: Table<Order>) -> { half: f64 } = "SELECT qty / 2.0 AS half FROM orders";
    extern "sql" fn whole_halves(orders: Table<Order>) -> { half: f64 } = "SELECT qty / 2 AS half FROM orders";
    extern "sql" fn widened(orders: Table<Order>) -> { qty: i32 } = "SELECT sum(qty) AS qty FROM orders";
    extern "sql" fn total(orders: Table<Order>) -> { qty: i64 } = "SELECT sum(qty) AS qty FROM orders";
    extern "sql" fn renamed(orders: Table<Order>) -> { shop: String } = "SELECT shop AS shops FROM orders";
    extern "sql" fn some_order(orders: Table<Order>) -> { id: i64 } = "SELECT id FROM orders LIMIT 1";
    extern "sql" fn first_order(orders: Table<Order>) -> { id: i64 } = "SELECT id FROM orders ORDER BY id LIMIT 1";
    extern "sql" fn newest_first(orders: Table<Order>) -> { id: i64 } = "SELECT id FROM orders ORDER BY id DESC";
    extern "sql" fn inverses(orders: Table<Order>) -> { n: i64 } = "SELECT 6 / qty AS n FROM orders -- no rounding";
    extern "sql" fn formatted(orders: Table<Order>, table: &str) -> { id: i64 } = format!("SELECT id FROM {table}");
    extern "sql" fn from_constant(orders: Table<Order>) -> { id: i64 } = ["SELECT id FROM ", LAYOUT.table].concat();

    extern "sql" fn misspelled(orders: Table<Order>) -> { id: i64 } = MISSPELLED;
    extern "sql" fn unparsed(orders: Table<Order>) -> { id: i64 } = "SELECT id\nFROM orders WHERE id = )";
    extern "sql" fn unseparated(orders: Table<Order>) -> { id: i64 } = "SELECT id FROM orders o p";
    extern "sql" fn unbound(orders: Table<Order>) -> { id: i64 } = "SELECT 1; SELECT id FROM orders WHERE id = $id";
    extern "sql" fn blank(orders: Table<Order>) -> { id: i64 } = "-- nothing\n;";

    extern "sql" fn of_shop(orders: Table<Order>, shop: &str) -> { id: i64 }
        = "SELECT id FROM orders WHERE shop = $shop";
    extern "sql" fn echo(orders: Table<Order>, day: Date, at: Timestamp, small: i8, note: Option<String>)
        -> { day: Date, at: Timestamp, small: i8, note: Option<String> }
        = "SELECT $day AS day, $at AS at, $small AS small, $note AS note";
    extern "sql" fn scaled(orders: Table<Order>, rate: Decimal, factor: f64) -> { tax: Decimal, more: f64 }
        = "SELECT qty * $rate AS tax, qty * $factor AS more FROM orders";

    extern "sql" fn with_order(orders: Table<Order>, id: i64, shop: String) -> (Table<Order>, { n: i64 }) = "
        CREATE TABLE added AS SELECT $id AS id, $shop AS shop;
        INSERT INTO orders SELECT id, shop, 1 FROM added;
        INSERT INTO orders VALUES ($id + 1, 'a;b', 2);
        SELECT * FROM orders;
        SELECT count(*) AS n FROM added;";
    extern "sql" fn capitals(#[schema(rename = "Raw.Orders")] orders: { #[schema(rename = "Order ID")] id: i64 })
        -> { #[schema(rename = "orderId")] id: i64 }
        = r#"SELECT "Order ID" AS "orderId" FROM "Raw"."Orders" UNION ALL SELECT * FROM Raw.Orders"#;
    extern "sql" fn in_catalog(#[schema(rename = "lake.raw.orders")] orders: { id: i64 }) -> { id: i64 }
        = "SELECT * FROM lake.raw.orders";
    extern "sql" fn unchanged(every: Table<EveryType>) -> Table<EveryType> = "SELECT * FROM every";

    extern "sql" fn bulk(orders: Table<Order>) -> { id: i64 } = "SELECT id FROM orders WHERE qty >= 1250";
    extern "sql" fn bulk_off_by_one(orders: Table<Order>) -> { id: i64 } = "SELECT id FROM orders WHERE qty > 1250";
}

pipeline_test! {
    given orders: Order = [(id, shop, qty), (1, "north", 1), (2, "o'hare", 4), (3, "north", 3)];

    #[should_panic]
    test the_signature_catches_what_sql_hides {
        expect halves(orders) == [(half), (0.5), (2), (1.5)];
        // fails: `half` is Int64, but `f64` is declared
        expect whole_halves(orders) succeeds;
        // fails: `qty` is Int64, but `i32` is declared
        expect widened(orders) == [(qty), (8)];
        expect total(orders) == [(qty), (8)];
        // fails: `qty` … null
        expect total([]) succeeds;
        // fails: `shop` is missing … `shops` is not declared
        expect renamed(orders) succeeds;
        // fails: `shop` is missing
        expect renamed([]) == [];
    }

    #[should_panic]
    test reruns_catch_a_reliance_on_order {
        // fails: order
        expect some_order(orders) == [(id), (1)];
        expect first_order(orders) == [(id), (1)];
        expect newest_first(orders) == [(id), (3), (2), (1)] in order;
        // fails: order
        expect formatted(orders, "orders") == [(id), (1), (2), (3)] in order;
    }

    #[should_panic]
    test errors_point_at_the_query {
        // fails: quantity … at line 4, column 8 of the SQL … ^
        expect misspelled(orders) succeeds;
        // fails: at line 2, column 24 of the SQL … FROM orders WHERE id = )
        expect unparsed(orders) succeeds;
        // fails: expected the end of the statement … line 1, column 25
        expect unseparated(orders) succeeds;
        // fails: $id … in the statement at line 1, column 11
        expect unbound(orders) succeeds;
        // fails: needs a statement
        expect blank(orders) succeeds;
        // fails: line 4
        expect misspelled(orders) fails "quantity";
        expect inverses([(id, shop, qty), (1, "", 0)]) fails "Divide by zero";
        // fails: Divide by zero
        expect inverses([(id, shop, qty), (1, "", 0)]) fails "no rounding";
    }

    test parameters_are_bound_with_their_types {
        expect of_shop(orders, "o'hare") == [(id), (2)];
        expect of_shop(orders, "' OR ''='") == [];
        expect echo(orders, "2027-01-31", "2027-01-31T10:00:00Z", -3, null)
            == [(day, at, small, note), ("2027-01-31", "2027-01-31T10:00:00Z", -3, null)];
        expect scaled(orders, 0.19, 1.5) == [(tax, more), (0.19, 1.5), (0.76, 6), (0.57, 4.5)];
    }

    test a_script_writes_to_its_own_copy_of_the_inputs {
        flow (all, added) = with_order(orders, 7, "south");
        expect all == orders.union([(id: i64, shop: String, qty: i32), (7, "south", 1), (8, "a;b", 2)]);
        expect added == [(n), (1)];
    }

    test tables_and_queries_go_by_any_name {
        expect capitals([(id), (1)]) == [(id), (1), (1)];
        expect in_catalog(orders) == orders.select(id);
        expect formatted(orders, "orders") == from_constant(orders);
    }

    #[cases(16)]
    test every_type_crosses {
        given rows: EveryType = any();
        expect unchanged(rows) == rows;
    }

    #[cases(32)]
    test agrees_with_the_model {
        given any_orders: Order = any();
        expect bulk(any_orders) == any_orders.filter(|qty| qty >= 1250).select(id);
    }

    #[ignore = "it must fail"]
    test a_planted_bug {
        given any_orders: Order = any();
        expect bulk_off_by_one(any_orders) == bulk(any_orders);
    }
}

fail_as_noted!(the_signature_catches_what_sql_hides, reruns_catch_a_reliance_on_order, errors_point_at_the_query);

#[test]
fn generated_inputs_find_the_boundary_in_the_query() {
    let report = failure(a_planted_bug);
    assert!(report.contains("1250)"), "{report}");
}
