//! A job that was written for Polars alone: the current state of each order, from a log of its versions.

#[cfg(test)]
mod tests;

use polars::prelude::*;

/// Each order's last version, unless that cancelled it.
pub fn current_orders(log: LazyFrame) -> LazyFrame {
    log.sort(["version"], SortMultipleOptions::default())
        .unique_stable(Some(cols(["id"])), UniqueKeepStrategy::Last)
        .filter(col("status").neq(lit("cancelled")))
        .select([col("id"), col("total")])
}

/// The orders of at least this total.
pub fn at_least(orders: &DataFrame, least: f64) -> PolarsResult<DataFrame> {
    orders.filter(&orders.column("total")?.f64()?.gt_eq(least))
}
