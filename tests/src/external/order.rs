//! The order that an extern gets, and the one that it returns.

use pipeline_test::prelude::*;

use super::fails_saying;

#[derive(Schema, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    n: i64,
}

fn in_order(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort();
    rows
}

pipeline! {
    extern "rows" fn sorted(rows: Table<Row>) -> Table<Row> = in_order;
    extern "rows" fn same(rows: Table<Row>) -> Table<Row> = |rows| rows;
    extern "rows" fn head(_unused: Table<Row>, rows: Table<Row>) -> Table<Row> = |_, rows| rows.into_iter().take(1);
}

pipeline_test! {
    given rows = [(n), (2), (1), (3)];

    test in_order_checks_the_returned_order {
        expect sorted(rows) == [(n), (1), (2), (3)] in order;
        expect sorted(rows) == [(n), (3), (1), (2)];
        expect sorted(rows).filter(|n| n != 2) contains [(n), (1), (3)] in order;
        expect sorted(rows) == rows.sort_by(n) in order;
    }

    test a_sort_reaches_the_extern {
        expect head(rows, rows.sort_by(n)) == [(n), (1)];
        expect same(rows.sort_by(n)) == [(n), (1), (2), (3)] in order;
    }

    #[keep_order]
    test keep_order_reaches_the_extern {
        expect head(rows, rows) == [(n), (2)];
        expect same(rows) == [(n), (2), (1), (3)] in order;
    }

    #[ignore]
    test expects_another_order {
        expect sorted(rows) == [(n), (1), (3), (2)] in order;
    }

    #[ignore]
    test contains_in_another_order {
        expect sorted(rows) contains [(n), (3), (1)] in order;
    }

    #[ignore]
    test expects_the_order_of_the_input {
        expect same(rows) == [(n), (2), (1), (3)] in order;
    }

    #[ignore]
    test takes_the_first_row_of_its_second_table {
        expect head([], rows) == [(n), (2)];
    }

    #[ignore]
    test limits_what_an_extern_returns {
        expect sorted(rows).limit(1) == [(n), (1)];
    }
}

#[test]
fn a_wrong_order_fails() {
    fails_saying(expects_another_order, &["order"]);
    fails_saying(contains_in_another_order, &["order"]);
}

#[test]
fn an_order_that_nothing_promises_fails() {
    fails_saying(expects_the_order_of_the_input, &["depends on row order, through `same(…)`"]);
    fails_saying(takes_the_first_row_of_its_second_table, &["through `head(…)`", "Have it sort"]);
    fails_saying(limits_what_an_extern_returns, &["through `.limit(…)`", "Put a `.sort_by(…)` before it"]);
}
