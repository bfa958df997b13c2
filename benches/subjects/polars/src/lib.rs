//! The pivot pipeline on Polars.

#[cfg(all(test, feature = "property"))]
mod property;
#[cfg(test)]
mod tests;

use polars::prelude::*;

/// Counts each browser's visits from the US and from elsewhere.
pub fn count_country_by_browser(visits: LazyFrame) -> LazyFrame {
    let count_where = |condition: Expr| condition.sum().cast(DataType::Int64);
    visits.group_by([col("browser")]).agg([
        count_where(col("country").eq(lit("us"))).alias("us"),
        count_where(col("country").neq(lit("us"))).alias("other"),
    ])
}

/// Runs a query and puts its rows in an order that can be compared.
#[cfg(test)]
fn collect_by_browser(query: LazyFrame) -> PolarsResult<DataFrame> {
    query.collect()?.sort(["browser"], SortMultipleOptions::default().with_multithreaded(false))
}
