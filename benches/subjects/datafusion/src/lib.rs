//! The pivot pipeline on DataFusion.

#[cfg(test)]
mod tests;

use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::count;
use datafusion::prelude::*;

/// Counts each browser's visits from the US and from elsewhere.
pub fn count_country_by_browser(visits: DataFrame) -> Result<DataFrame> {
    let count_where = |condition: Expr| count(lit(1)).filter(condition).build();
    visits.aggregate(
        vec![col("browser")],
        vec![
            count_where(col("country").eq(lit("us")))?.alias("us"),
            count_where(col("country").not_eq(lit("us")))?.alias("other"),
        ],
    )
}
