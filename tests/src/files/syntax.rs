//! Each place where `file(…)` may stand.

use pipeline_test::prelude::*;

use crate::support::failure;

#[derive(Schema, Clone, Debug)]
struct Order {
    order_id: i64,
    shop: String,
    note: Option<String>,
}

#[derive(Schema, Clone, Debug)]
struct Bare {
    shop: String,
    weight: f64,
    day: Date,
}

pipeline! {
    fn revenue(orders: { shop: String, price: Decimal }) -> { shop: String, total: Decimal } {
        orders.group_by(shop).agg(total = sum(price))
    }
}

pipeline_test! {
    test a_stream_names_the_columns {
        given orders = stream(shop: String, price: Decimal);
        send orders file("data/orders.csv");
        expect revenue(orders) == file("data/revenue.csv");
    }

    test a_schema_names_the_columns {
        given orders: Order = file("data/orders.csv");
        expect orders == [(order_id, shop, note), (1, "north", "first"), (2, "north", null), (3, "south", null)];
    }

    test a_pipeline_names_the_columns {
        given orders = file("data/orders.csv");
        given piped = file("data/orders.csv");
        given wanted = [(shop, total: Decimal), ("north", 20), ("south", 5)];
        expect revenue(orders) == wanted;
        expect orders.select(price) == [(price), (19.99), (0.01), (5)];
        expect piped.pipe(revenue) == wanted;
        expect revenue(file("data/orders.csv")) == wanted;
        expect file("data/orders.csv").pipe(revenue).select(shop) == wanted.select(shop);
    }

    test a_file_is_an_expected_table(name in ["revenue"]) {
        given wanted = file("data/revenue.csv");
        flow totals = revenue(file("data/orders.csv"));
        expect totals == file(format!("data/{name}.csv"));
        expect totals == wanted;
        expect totals.sort_by(shop) == wanted in order;
        expect totals.union([(shop, total: Decimal), ("west", 1)]) contains file("data/revenue.csv");
        expect totals.map(total = |total| total + Decimal::ONE) == wanted within 1;
    }

    test options_settle_what_is_ambiguous {
        given t: Bare = file("data/bare.csv", header: false, separator: ';', decimal: ',', dates: day_first);
        expect t == [(shop, weight, day), ("north", 1.5, "2027-02-01")];
    }

    #[should_panic(expected = "1 row is missing")]
    test contains_needs_every_row {
        expect [(shop, total: Decimal), ("north", 20)] contains file("data/revenue.csv");
    }

    #[should_panic(expected = "order")]
    test the_order_of_a_sorted_flow_counts {
        expect revenue(file("data/orders.csv")).sort_by(desc(shop)) == file("data/revenue.csv");
    }

    #[should_panic(expected = "`tax` is missing")]
    test an_expected_file_has_every_column {
        expect revenue(file("data/orders.csv")).map(tax = 0) == file("data/revenue.csv");
    }

    #[should_panic(expected = "data/absent.csv")]
    test an_unreadable_input_is_no_failure_of_the_pipeline {
        expect revenue(file("data/absent.csv")) fails "absent";
    }

    #[should_panic(expected = "absent.csv")]
    test a_missing_file_is_no_empty_table {
        expect [(x: i64)] == file("data/absent.csv");
    }

    #[should_panic(expected = "`header` is `true` or `false`, not `no`")]
    test an_option_has_a_known_value {
        expect revenue(file("data/orders.csv", header: no)) succeeds;
    }

    #[should_panic(expected = "the extension names no format")]
    test an_extension_is_known {
        expect revenue(file("data/orders.xlsx")) succeeds;
    }

    #[should_panic]
    test a_wrong_total {
        expect revenue(file("data/orders.csv")).map(total = |total| total.min(Decimal::TEN)) == file("data/revenue.csv");
    }
}

#[test]
fn a_report_names_the_lines_of_both_files() {
    let report = failure(a_wrong_total);
    assert!(report.contains("data/revenue.csv:2") && report.contains("`data/orders.csv` lines 2, 3"), "{report}");
}
