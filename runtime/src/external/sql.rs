//! Runs a SQL script on the user's own DataFusion.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Decimal128Type;
use arrow_array::{Decimal128Array, RecordBatch};
use unicode_width::UnicodeWidthStr;

use super::Fault;
use crate::columns::{Batch, Builder, Field, Rounding, Store, Value, exchange, print};

/// A plain parameter. `(&Parameter(name, &value)).bound()` gives it as a table of one cell, or nothing if no column
/// can hold its type, since it may be meant for the session or the query's expression.
pub struct Parameter<'a, T>(pub &'static str, pub &'a T);

pub trait IsCell {
    fn bound(&self) -> Result<Option<RecordBatch>, Fault>;
}

impl<T: Store> IsCell for Parameter<'_, T> {
    fn bound(&self) -> Result<Option<RecordBatch>, Fault> {
        let field = Field::new(self.0, T::Column::column_type());
        let mut builder = Builder::new(&field.ty, 1, Rounding::Exact);
        self.1.store(&mut builder).map_err(|unfit| Fault::Table(format!("parameter `{}`: {unfit}", self.0)))?;
        let cell = exchange::export(&[field], &Batch { columns: vec![builder.finish()], rows: 1 });
        narrowed(self.0, cell.map_err(Fault::table)?).map(Some).map_err(Fault::table)
    }
}

pub trait IsNoCell {
    fn bound(&self) -> Result<Option<RecordBatch>, Fault> {
        Ok(None)
    }
}

impl<T> IsNoCell for &Parameter<'_, T> {}

/// Gives a decimal only the digits that it has. With all 38, a product with it would overflow.
fn narrowed(name: &str, cell: RecordBatch) -> Result<RecordBatch, arrow_schema::ArrowError> {
    let Some(decimals) = cell.column(0).as_primitive_opt::<Decimal128Type>() else { return Ok(cell) };
    let Some(mut digits) = decimals.iter().next().flatten() else { return Ok(cell) };
    let mut scale = decimals.scale();
    while scale > 0 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale - 1);
    }
    let precision = (digits.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1).max(scale.cast_unsigned());
    let narrow = Decimal128Array::from(vec![digits]).with_precision_and_scale(precision, scale)?;
    RecordBatch::try_from_iter([(name, Arc::new(narrow) as _)])
}

/// A line and a column of the query, both from 1.
pub type Place = (u64, u64);

/// The query cannot be parsed or planned. Without a `place`, the parser's message may name one, or else `statement` is
/// the start of the statement at fault.
pub fn invalid(sql: &str, message: &str, place: Option<Place>, statement: Option<Place>) -> Fault {
    let (within, (line, column)) = match (place.or_else(|| place_in(message)), statement) {
        (Some(place), _) => ("at", place),
        (None, Some(start)) => ("in the statement at", start),
        (None, None) => return Fault::table(message),
    };
    let mut report = format!("{message}\n{within} line {line}, column {column} of the SQL");
    if let Some(text) = sql.lines().nth(line.saturating_sub(1) as usize) {
        const MOST_AROUND: usize = 80;
        let shown = |skipped, count| {
            print::harmless(&text.replace('\t', " ").chars().skip(skipped).take(count).collect::<String>())
        };
        let at = column.saturating_sub(1) as usize;
        let before = shown(at.saturating_sub(MOST_AROUND), at.min(MOST_AROUND));
        report += &format!(":\n    {before}{}\n    {}^", shown(at, MOST_AROUND), " ".repeat(before.width()));
    }
    Fault::Table(report)
}

/// A statement failed on its rows. The query is not quoted, so that `fails "…"` cannot match its text.
pub fn failed(message: &str, (line, _): Place) -> Fault {
    Fault::Step(format!("{message} (line {line})"))
}

fn place_in(message: &str) -> Option<Place> {
    let (line, rest) = message.rsplit_once(" at Line: ")?.1.split_once(", Column: ")?;
    Some((line.parse().ok()?, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
}

/// Defines `__script`, beside the items of `datafusion_glue!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __sql_glue {
    ($datafusion:ident, $theirs:ident) => {
        /// Runs each statement in turn. The last `results` of them give the results.
        async fn __script(
            run: &mut $crate::__private::external::Run<'_>,
            session: &$datafusion::prelude::SessionContext,
            sql: &str,
            parameters: &[::core::option::Option<$crate::RecordBatch>],
            results: usize,
        ) -> __Outcome<()> {
            use ::std::prelude::rust_2024::{Err, None, Ok, Result, Some, Vec};
            use $crate::__private::external::Fault;
            use $crate::__private::external::sql::{failed, invalid};
            use $datafusion::common::{DataFusionError, ParamValues, ScalarValue};
            use $datafusion::logical_expr::{LogicalPlan, Statement};
            // Without DataFusion's feature `sql`, this import is the one error, and it names the feature.
            use syntax::parser::DFParserBuilder;
            use syntax::sqlparser::{dialect::dialect_from_str, tokenizer::Token};
            use $datafusion::sql as syntax;
            #[allow(dead_code)]
            trait WithoutSql {
                async fn statement_to_plan<S>(&self, _: S) -> Result<LogicalPlan, DataFusionError> {
                    ::core::unreachable!("the import above has failed")
                }
            }
            impl WithoutSql for $datafusion::execution::SessionState {}

            let mut values = Vec::new();
            for cell in parameters.iter().flatten() {
                let value = ScalarValue::try_from_array($theirs(cell)?.column(0), 0).map_err(Fault::table)?;
                values.push((cell.schema_ref().field(0).name().clone(), value));
            }
            let values = ParamValues::from(values);
            let refused = |error: DataFusionError, statement| {
                let span = error.iter().find_map(|error| error.diagnostic()?.span);
                invalid(sql, &error.strip_backtrace(), span.map(|span| (span.start.line, span.start.column)), statement)
            };

            let config = session.copied_config();
            let options = &config.options().sql_parser;
            let dialect = dialect_from_str(&options.dialect).ok_or_else(|| Fault::table("unknown SQL dialect"))?;
            let parser = DFParserBuilder::new(sql).with_dialect(&*dialect);
            let parser = parser.with_recursion_limit(options.recursion_limit.get()).build();
            let mut parser = parser.map_err(|error| refused(error, None))?;
            // `parse_statements` would not say where each one starts.
            let mut statements = Vec::new();
            loop {
                let mut is_separated = statements.is_empty();
                while parser.parser.consume_token(&Token::SemiColon) {
                    is_separated = true;
                }
                let next = parser.parser.peek_token();
                let start = (next.span.start.line, next.span.start.column);
                if next.token == Token::EOF {
                    break;
                } else if !is_separated {
                    return Err(invalid(sql, "expected the end of the statement, or `;`", Some(start), None));
                }
                statements.push((parser.parse_statement().map_err(|error| refused(error, Some(start)))?, start));
            }
            let Some(first_result) = statements.len().checked_sub(results) else {
                let found = statements.len();
                return Err(Fault::Table(::std::format!("its SQL needs a statement for each result, and has {found}")));
            };

            for (number, (statement, start)) in statements.into_iter().enumerate() {
                let plan = session.state().statement_to_plan(statement).await.and_then(|plan| match plan {
                    LogicalPlan::Statement(Statement::Prepare(_)) => Ok(plan),
                    plan => plan.replace_params_with_values(&values),
                });
                let plan = plan.map_err(|error| refused(error, Some(start)))?;
                // Some mistakes in a query come to light only when it is run.
                let stopped = |error: DataFusionError| match error.find_root() {
                    DataFusionError::Plan(_)
                    | DataFusionError::SchemaError(..)
                    | DataFusionError::NotImplemented(_) => refused(error, Some(start)),
                    _ => failed(&error.strip_backtrace(), start),
                };
                let frame = session.execute_logical_plan(plan).await.map_err(stopped)?;
                if number < first_result {
                    frame.collect().await.map_err(stopped)?;
                } else {
                    run.give(&__collect(frame, &stopped).await?);
                }
            }
            Ok(())
        }
    };
}
