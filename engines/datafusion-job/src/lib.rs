//! A job that was written for DataFusion alone: sign-ups per email domain, with a function of its own.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, StringArray};
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::execution::FunctionRegistry;
use datafusion::functions_aggregate::expr_fn::count;
use datafusion::logical_expr::{ColumnarValue, Volatility};
use datafusion::prelude::*;

/// A session that has the function `domain_of(email)`.
pub fn session() -> SessionContext {
    let domain_of = |arguments: &[ColumnarValue]| {
        let emails = ColumnarValue::values_to_arrays(arguments)?.remove(0);
        let domain = |email: Option<&str>| Some(email?.rsplit_once('@')?.1.to_lowercase());
        let domains: StringArray = emails.as_string::<i32>().iter().map(domain).collect();
        Ok(ColumnarValue::Array(Arc::new(domains)))
    };
    let session = SessionContext::new();
    let (from, to) = (vec![DataType::Utf8], DataType::Utf8);
    session.register_udf(create_udf("domain_of", from, to, Volatility::Immutable, Arc::new(domain_of)));
    session
}

/// The `top` domains with the most sign-ups. Those with equally many come in alphabetical order.
pub fn top_domains(users: DataFrame, top: usize) -> Result<DataFrame> {
    let domain = users.task_ctx().udf("domain_of")?.call(vec![col("email")]);
    users
        .select([domain.alias("domain")])?
        .filter(col("domain").is_not_null())?
        .aggregate(vec![col("domain")], vec![count(lit(1)).alias("users")])?
        .sort(vec![col("users").sort(false, false), col("domain").sort(true, false)])?
        .limit(0, Some(top))
}
