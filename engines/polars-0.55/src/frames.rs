//! Functions of lazy and eager frames.

use pipeline_test::prelude::*;
use polars::prelude::{DataFrame, DataType, IntoLazy, JoinArgs, JoinType, LazyFrame, PolarsResult, UniqueKeepStrategy};
use polars::prelude::{col, cols, df, len, lit};

use crate::support::{fail_as_noted, failure};

#[derive(Schema)]
struct Sale {
    shop: String,
    units: i64,
}

fn totals_of(sales: LazyFrame, least: i64) -> LazyFrame {
    sales.filter(col("units").gt_eq(lit(least))).group_by([col("shop")]).agg([col("units").sum()])
}

fn eager(sales: DataFrame, least: i64) -> PolarsResult<DataFrame> {
    totals_of(sales.lazy(), least).collect()
}

fn chunks_of(sales: &DataFrame) -> PolarsResult<DataFrame> {
    df!("chunks" => [sales.first_col_n_chunks() as i64])
}

async fn later(sales: LazyFrame) -> PolarsResult<LazyFrame> {
    Ok(sales)
}

pipeline! {
    extern "polars" fn totals(sales: Table<Sale>, least: i64) -> Table<Sale> = totals_of;
    extern "polars" fn totals_off_by_one(sales: Table<Sale>, least: i64) -> Table<Sale>
        = |sales| totals_of(sales, least + 1);
    extern "polars" fn eager_totals(sales: Table<Sale>, least: i64) -> Table<Sale> = eager;
    extern "polars" fn all_totals(sales: Table<Sale>) -> Table<Sale> = |sales| eager(sales, 0);
    extern "polars" fn reversed(sales: Table<Sale>) -> Table<Sale> = |sales: DataFrame| sales.reverse();
    extern "polars" async fn awaited(sales: Table<Sale>) -> Table<Sale> = later;
    extern "polars" fn chunks(sales: Table<Sale>) -> { chunks: i64 } = chunks_of;
    extern "polars" fn numbered(sales: Table<Sale>) -> { shop: i64 }
        = |sales| sales.select([col("shop").strict_cast(DataType::Int64)]);
    extern "polars" fn with_city(sales: Table<Sale>, shops: { shop: String, city: String })
        -> ({ shop: String, units: i64, city: String }, { city: String })
        = |sales, shops| {
            let cities = shops.clone().select([col("city")]);
            (sales.join(shops, [col("shop")], [col("shop")], JoinArgs::new(JoinType::Left)), cities)
        };

    extern "polars" fn halves(sales: Table<Sale>) -> { units: f64 } = |sales| sales.select([col("units") / lit(2.0)]);
    extern "polars" fn whole_halves(sales: Table<Sale>) -> { units: f64 }
        = |sales| sales.select([col("units") / lit(2)]);
    extern "polars" fn counted(sales: Table<Sale>) -> { n: i64 } = |sales| sales.select([len().alias("n")]);
    extern "polars" fn renamed(sales: Table<Sale>) -> { shop: String }
        = |sales| sales.select([col("shop").alias("shops")]);
    extern "polars" fn one_per_shop(sales: Table<Sale>) -> Table<Sale>
        = |sales| sales.unique(Some(cols(["shop"])), UniqueKeepStrategy::First);
    extern "polars" fn first_per_shop(sales: Table<Sale>) -> Table<Sale>
        = |sales| sales.group_by([col("shop")]).agg([col("units").first()]);

    fn model(sales: Table<Sale>, least: i64) -> Table<Sale> {
        sales.filter(|units| units >= least).group_by(shop).agg(units = sum(units))
    }
}

pipeline_test! {
    given sales: Sale = [(shop, units), ("north", 1), ("north", 2), ("south", 3)];

    test lazy_eager_async_and_fallible_functions_run {
        expect totals(sales, 2) == [(shop, units), ("north", 2), ("south", 3)];
        expect totals([], 0) == [];
        expect eager_totals(sales, 0) == all_totals(sales);
        expect reversed(sales.sort_by(units)) == [(shop, units), ("south", 3), ("north", 2), ("north", 1)] in order;
        expect awaited(sales) == sales;
        expect numbered(sales) fails "conversion from `str` to `i64` failed";
    }

    #[should_panic]
    test the_signature_catches_what_polars_hides {
        expect halves(sales) == [(units), (0.5), (1), (1.5)];
        // fails: `units` is Int64, but `f64` is declared
        expect whole_halves(sales) succeeds;
        // fails: `n` is UInt32, but `i64` is declared
        expect counted(sales) == [(n), (3)];
        // fails: `shop` is missing … `shops` is not declared
        expect renamed([]) == [];
        flow (placed, cities) = with_city(sales, [(shop, city), ("north", "Oslo"), ("south", "Rome")]);
        expect placed.select(units, city) == [(units, city), (1, "Oslo"), (2, "Oslo"), (3, "Rome")];
        expect cities == [(city), ("Oslo"), ("Rome")];
        flow (unplaced, no_cities) = with_city(sales, []);
        // fails: `city` … null
        expect unplaced.select(city).union(no_cities) succeeds;
    }

    #[should_panic]
    test reruns_catch_a_reliance_on_order_or_chunks {
        // fails: order
        expect one_per_shop(sales) == [(shop, units), ("north", 1), ("south", 3)];
        // fails: order
        expect first_per_shop(sales) == [(shop, units), ("north", 1), ("south", 3)];
        expect first_per_shop(sales.sort_by(units)) == [(shop, units), ("north", 1), ("south", 3)];
        // fails: partitions
        expect chunks(sales) == [(chunks), (1)];
    }

    test agrees_with_the_model {
        given any_sales: Sale = any(units in 0..5);
        expect totals(any_sales, 2) == model(any_sales, 2);
    }

    #[ignore = "it must fail"]
    test a_planted_bug {
        given any_sales: Sale = any(units in 0..5);
        expect totals_off_by_one(any_sales, 2) == model(any_sales, 2);
    }
}

fail_as_noted!(the_signature_catches_what_polars_hides, reruns_catch_a_reliance_on_order_or_chunks);

#[test]
fn generated_inputs_find_the_planted_bug() {
    let report = failure(a_planted_bug);
    assert!(report.contains("given any_sales"), "{report}");
}
