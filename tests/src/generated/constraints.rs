//! Constraints hold in every case and through shrinking, and one that cannot is refused.

use pipeline_test::prelude::*;
use pipeline_test::proptest::strategy::Strategy;

use crate::support::failure;

#[derive(Schema, Clone, Debug)]
struct Customer {
    id: i64,
    name: Option<String>,
}

#[derive(Schema, Clone, Debug)]
struct Order {
    order_id: i64,
    customer_id: i64,
    qty: i32,
    day: Date,
}

pipeline! {
    fn enrich(orders: Table<Order>, customers: Table<Customer>, days: i64) -> { name: Option<String>, late: bool, .. } {
        orders.join(customers, customer_id == id).map(late = |qty| i64::from(qty) > days)
    }
}

pipeline_test! {
    test every_order_keeps_its_customer(days in any(1..90)) {
        given customers: Customer = any().unique(id);
        given orders: Order = any(customer_id in customers.id, qty in 1..100).rows(0..50);
        expect enrich(orders, customers, days).select(order_id) == orders.select(order_id);
        expect orders.all(|qty| (1..100).contains(&qty) && (1..90).contains(&days));
        expect orders satisfies |rows| rows.len() < 50;
        expect customers.unique(id);
    }

    test lists_ranges_and_strategies_hold {
        given t = any(
            country: Option<String> in ["us", null],
            price: Decimal in 0.01..=9.99,
            ratio: f32 in -1..1,
            day: Date in "2027-02-01".."2027-03-01",
            wait: TimeDelta in 1s..,
            code: String in "[A-Z]{3}",
            even: i64 in (0..50_i64).prop_map(|half| half * 2),
        );
        expect t.all(|country| matches!(country, Some("us") | None));
        expect t.all(|price| price >= Decimal::new(1, 2) && price < Decimal::TEN);
        expect t.all(|ratio, wait| (-1.0..1.0).contains(&ratio) && wait >= 1s);
        expect t.all(|day| day.to_string().starts_with("2027-02-"));
        expect t.all(|code, even| code.len() == 3 && even % 2 == 0);
    }

    test keys_come_in_pairs_from_one_row {
        given stock = any(part: u8, supplier: String).unique(part, supplier);
        given lines = any((part, supplier) in (stock.part, stock.supplier), n: i64);
        expect lines.anti_join(stock, part, supplier) == [];
        expect lines.semi_join(stock, part, supplier) == lines;
    }

    test keys_come_from_written_tables_and_flows {
        given rates = [(currency, is_live), ("eur", true), ("dem", false)];
        flow live = rates.filter(|is_live| is_live);
        given sales = any(currency in live.currency);
        expect sales.all(|currency| currency == "eur");
    }

    test a_scarce_key_is_filled_to_the_last_value {
        given t = any(id: u8).unique(id).rows(256);
        expect t.agg(n = count_distinct(id)) == [(n), (256)];
    }

    test a_parent_grows_to_give_a_child_its_rows {
        given parents = any(id: i64);
        given children = any(id in parents.id).unique(id).rows(12..15);
        expect children satisfies |rows| rows.len() >= 12;
    }

    test a_range_may_use_a_parameter(most: usize in any(1..=5), strict in [true, false]) {
        given t = any(n: i64).rows(..=most);
        expect t satisfies |rows| rows.len() <= most || !strict;
    }

    #[ignore = "it must fail"]
    test shrinks_within_its_constraints(days in any(10..90)) {
        given customers: Customer = any(id in 500..600).unique(id).rows(2..);
        given orders: Order = any(customer_id in customers.id, qty in 5..100);
        expect enrich(orders, customers, days).filter(|late| late) == [];
    }

    #[ignore = "it must fail"]
    test shrinks_within_a_strategy {
        given t = any(odd: i64 in (0..500_i64).prop_map(|half| half * 2 + 1));
        expect t.all(|odd| odd < 100);
    }

    #[ignore = "it must fail"]
    test too_few_keys {
        given t = any(flag: bool).unique(flag).rows(3..);
        expect t succeeds;
    }

    #[ignore = "it must fail"]
    test empty_range {
        given t = any(n: i64 in 5..5);
        expect t succeeds;
    }

    #[ignore = "it must fail"]
    test no_room_in_the_parent {
        given parents = [(id), (1), (2)];
        given children = any(id in parents.id).unique(id).rows(3);
        expect children succeeds;
    }

    #[ignore = "it must fail"]
    test too_many_rows {
        given t = any(n: i64).rows(0..1_000_000);
        expect t succeeds;
    }

    #[ignore = "it must fail"]
    test never_sees_a_row {
        given t = any(n: i64 in 0..10);
        expect t.filter(|n| n > 10).all(|n| n < 0);
    }
}

#[test]
fn a_shrunk_input_keeps_its_keys_ranges_and_row_counts() {
    let report = failure(shrinks_within_its_constraints);
    let input = r#"
    let days: i64 = 10;
    given customers: Customer = [
        (id,  name),
        (500, null),
        (501, null),
    ];
    given orders: Order = [
        (order_id, customer_id, qty, day),
        (0,        500,         11,  "1970-01-01"),
    ];
"#;
    assert!(
        report.replace("501", "500").contains(&input.replace("501", "500")) && report.contains("(501, null)"),
        "{report}"
    );
}

#[test]
fn a_shrunk_value_is_one_that_its_strategy_gives() {
    let report = failure(shrinks_within_a_strategy);
    let value: i64 = report.split("(odd: i64),\n        (").nth(1).unwrap().split(')').next().unwrap().parse().unwrap();
    assert!(value % 2 == 1 && (101..130).contains(&value), "{report}");
}

#[test]
fn a_constraint_that_cannot_be_met_is_refused() {
    let refusals: [(fn(), _); 4] = [
        (too_few_keys, "asks for at least 3, but `.unique(flag)` has only 2 values"),
        (empty_range, "`t` cannot be generated: the range of `n` has no value"),
        (no_room_in_the_parent, "`children` cannot be generated: `.rows(…)` asks for at least 3"),
        (too_many_rows, "at most 100000 rows"),
    ];
    for (test, cause) in refusals {
        let report = failure(test);
        assert!(report.contains(cause) && report.contains("constraints.rs:"), "{report}");
    }
}

#[test]
fn a_check_that_sees_no_row_in_any_case_fails() {
    let report = failure(never_sees_a_row);
    assert!(report.contains("proves nothing") && report.contains("256 generated cases"), "{report}");
}
