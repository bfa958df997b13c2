//! Functions from `DataFrame` to `DataFrame`.

use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::{count, sum};
use datafusion::prelude::{DataFrame, JoinType, col, lit};
use pipeline_test::prelude::*;

use crate::every_type::EveryType;
use crate::support::{fail_as_noted, failure};

#[derive(Schema)]
struct Sale {
    shop: String,
    units: i32,
}

fn totals_of(sales: DataFrame, least: i32) -> Result<DataFrame> {
    sales.filter(col("units").gt_eq(lit(least)))?.aggregate(vec![col("shop")], vec![sum(col("units")).alias("units")])
}

async fn cached(sales: DataFrame) -> Result<DataFrame> {
    sales.cache().await
}

/// One row, with the numbers of partitions that `sales` has and that its session aims at.
async fn partitions_of(sales: DataFrame) -> Result<DataFrame> {
    let target = sales.task_ctx().session_config().target_partitions() as i64;
    let parts = sales.clone().collect_partitioned().await?.len() as i64;
    sales.aggregate(vec![], vec![count(lit(1))])?.select([lit(parts).alias("parts"), lit(target).alias("target")])
}

pipeline! {
    extern "datafusion" fn totals(sales: Table<Sale>, least: i32) -> { shop: String, units: i64 } = totals_of;
    extern "datafusion" fn totals_off_by_one(sales: Table<Sale>, least: i32) -> { shop: String, units: i64 }
        = |sales| totals_of(sales, least + 1);
    extern "datafusion" fn totals_not_widened(sales: Table<Sale>) -> Table<Sale> = |sales| totals_of(sales, 0);
    extern "datafusion" async fn through_cache(sales: Table<Sale>) -> Table<Sale> = cached;
    extern "datafusion" async fn partitions(sales: Table<Sale>) -> { parts: i64, target: i64 } = partitions_of;
    extern "datafusion" fn some_sale(sales: Table<Sale>) -> Table<Sale> = |sales| sales.limit(0, Some(1));
    extern "datafusion" fn per_unit(sales: Table<Sale>) -> { n: i32 }
        = |sales| sales.select([(lit(6) / col("units")).alias("n")]);
    extern "datafusion" fn unchanged(rows: Table<EveryType>) -> Table<EveryType> = |rows| rows;
    extern "datafusion" fn by_listing(sales: Table<Sale>, listed: { name: String }) -> (Table<Sale>, Table<Sale>)
        = |sales, listed| {
            let join = |how| sales.clone().join(listed.clone(), how, &["shop"], &["name"], None);
            join(JoinType::LeftSemi).and_then(|known| Ok((known, join(JoinType::LeftAnti)?)))
        };

    fn model(sales: Table<Sale>, least: i32) -> { shop: String, units: i64 } {
        sales.filter(|units| units >= least).group_by(shop).agg(units = sum(units))
    }
}

pipeline_test! {
    given sales: Sale = [(shop, units), ("north", 1), ("north", 2), ("south", 3)];

    test plain_async_and_fallible_functions_run {
        expect totals(sales, 2) == [(shop, units), ("north", 2), ("south", 3)];
        expect totals(sales, 9) == [];
        expect totals([], 0) == [];
        expect through_cache(sales) == sales;
        expect per_unit([(shop, units), ("north", 0)]) fails "Divide by zero";
    }

    test several_tables_go_in_and_out {
        flow (known, unknown) = by_listing(sales, [(name), ("south")]);
        expect known == [(shop, units), ("south", 3)];
        expect unknown.pipe(totals, 0) == [(shop, units), ("north", 3)];
    }

    test partitions_do_not_come_from_the_machine {
        expect partitions(sales).all(|parts, target| parts == target && target <= 3);
    }

    #[should_panic]
    test mistakes {
        // fails: north
        expect totals_off_by_one(sales, 2) == [(shop, units), ("north", 2), ("south", 3)];
        // fails: `units` is Int64, but `i32` is declared
        expect totals_not_widened(sales) succeeds;
        // fails: order
        expect some_sale(sales) == [(shop, units), ("north", 1)];
        expect partitions([]) == [(parts, target), (1, 1)];
        // fails: partitions
        expect partitions(sales).all(|parts| parts != 2);
        // fails: partitions
        expect partitions(sales).all(|parts| parts != 3);
    }

    #[cases(32)]
    test agrees_with_the_model {
        given any_sales: Sale = any(units in 0..5);
        expect totals(any_sales, 2) == model(any_sales, 2);
    }

    #[ignore = "it must fail"]
    test a_planted_bug {
        given any_sales: Sale = any(units in 0..5);
        expect totals_off_by_one(any_sales, 2) == model(any_sales, 2);
    }

    #[cases(32)]
    test every_type_crosses {
        given rows: EveryType = any().rows(0..40);
        expect unchanged(rows) == rows;
    }
}

fail_as_noted!(mistakes);

#[test]
fn generated_inputs_find_the_planted_bug() {
    let report = failure(a_planted_bug);
    assert!(report.contains("given any_sales"), "{report}");
}

#[tokio::test]
async fn an_async_test_can_call_one() {
    let sales = totals([Sale { shop: "north".into(), units: 2 }], 0);
    assert_eq!(sales.batches().unwrap()[0].num_rows(), 1);
}
