//! Calls, failures and generated inputs, shown on plain rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pipeline_test::Cause;
use pipeline_test::prelude::*;

use super::fails_saying;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Order {
    shop: String,
    cents: i32,
}

#[derive(Schema)]
struct Share {
    #[schema(decimal(6, 2))]
    share: Decimal,
}

fn at_least(orders: Vec<Order>, least: i32) -> impl Iterator<Item = Order> {
    orders.into_iter().filter(move |order| order.cents >= least)
}

fn of_shop(orders: Vec<Order>, shop: &str) -> Result<(Vec<Order>, Vec<Order>), String> {
    assert!(shop != "?", "which shop?");
    if shop.is_empty() {
        Err("no shop is named".into())
    } else {
        Ok(orders.into_iter().partition(|it| it.shop == shop))
    }
}

async fn chained(first: Vec<Order>, second: Vec<Order>, third: Vec<Order>) -> Vec<Order> {
    [first, second, third].concat()
}

pipeline! {
    extern "rows" fn large(orders: Table<Order>, least: i32) -> Table<Order> = at_least;
    /// The planted bug: it drops an order of exactly `least`.
    extern "rows" fn large_wrongly(orders: Table<Order>, least: i32) -> Table<Order> = |orders| at_least(orders, least + 1);
    extern "rows" fn split(orders: Table<Order>, shop: &str) -> (Table<Order>, Table<Order>) = of_shop;
    extern "rows" async fn all_three(a: Table<Order>, b: Table<Order>, c: Table<Order>) -> Table<Order> = chained;
    async extern "rows" fn counted(orders: Table<Order>, runs: Arc<AtomicUsize>) -> (Table<Order>, Table<Order>)
        = async |orders, runs| { runs.fetch_add(1, Ordering::Relaxed); (orders.clone(), orders) };
    extern "rows" fn share_of(whole: i64) -> Table<Share> = || [Share { share: Decimal::from(whole) / Decimal::from(3) }];

    fn large_in_steps(orders: Table<Order>, least: i32) -> Table<Order> {
        orders.filter(|cents| cents >= least)
    }

    fn total_of_large(orders: Table<Order>) -> { total: Option<i64> } {
        orders.pipe(large, 10).agg(total = sum(cents))
    }
}

pipeline_test! {
    given orders = [(shop, cents, note), ("a", 5, "x"), ("a", 10, "y"), ("b", 20, "z")];

    test composes_with_steps_and_pipelines {
        expect total_of_large(orders.map(cents = |cents| cents * 2)) == [(total), (70)];
        flow (ours, theirs) = split(large(orders, 10), "a");
        expect all_three(theirs, ours, theirs) == [(shop, cents), ("a", 10), ("b", 20), ("b", 20)];
    }

    test an_error_and_a_panic_are_failures_of_a_step((shop, message) in [("", "no shop is named"), ("?", "which shop?")]) {
        flow (ours, _theirs) = split(orders, shop);
        expect ours fails message;
    }

    test agrees_with_steps {
        given many: Order = any();
        expect large(many, 7319) == large_in_steps(many, 7319);
    }

    #[ignore]
    test disagrees_with_steps {
        given many: Order = any();
        expect large_wrongly(many, 7319) == large_in_steps(many, 7319);
    }

    #[ignore]
    test finds_a_parameter_of_the_extern_alone {
        given many: Order = any();
        flow (ours, _theirs) = split(many, "the rarest shop");
        expect ours == [];
    }

    #[ignore]
    test drops_a_row_after_an_extern {
        expect large(orders, 10).filter(|cents| cents < 20) == [(shop, cents), ("a", 10), ("b", 20)];
    }

    test rounds_as_a_step_does {
        expect share_of(2) == [(share), (0.67)];
    }
}

#[test]
fn generated_inputs_catch_the_planted_bug() {
    fails_saying(disagrees_with_steps, &["The smallest input that fails", "7319"]);
    fails_saying(finds_a_parameter_of_the_extern_alone, &["the rarest shop"]);
}

#[test]
fn a_row_is_traced_back_to_the_extern() {
    fails_saying(drops_a_row_after_an_extern, &["`large(…)` row 2 was dropped by .filter(…)"]);
}

fn order(cents: i32) -> Order {
    Order { shop: "a".into(), cents }
}

#[test]
fn several_results_take_one_run() {
    let runs = Arc::new(AtomicUsize::new(0));
    let (first, second) = counted([order(1)], runs.clone());
    assert!(first.plan().unwrap().contains("counted(…)"));
    assert_eq!(runs.load(Ordering::Relaxed), 0);
    assert_eq!(all_three(&first, &second, &first).rows::<Order>().unwrap(), [order(1), order(1), order(1)]);
    assert_eq!(second.rows::<Order>().unwrap(), [order(1)]);
    assert_eq!(runs.load(Ordering::Relaxed), 1);
}

#[test]
fn a_large_table_keeps_the_columns_that_only_the_extern_reads() {
    #[derive(Schema, Debug, PartialEq)]
    struct Total {
        total: Option<i64>,
    }
    let orders: Vec<_> = (0..40_000).map(|index| order(index % 11)).collect();
    assert_eq!(total_of_large(orders).rows::<Total>().unwrap(), [Total { total: Some(36_360) }]);
}

#[test]
fn a_table_that_does_not_fit_is_no_failure_of_a_step() {
    assert_eq!(share_of(1_000_000).batches().unwrap_err().cause(), Cause::Table);
    assert_eq!(large(share_of(1), 0).batches().unwrap_err().cause(), Cause::Table);
    assert_eq!(split([order(1)], "").0.batches().unwrap_err().cause(), Cause::Step);
}
