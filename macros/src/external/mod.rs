//! `extern` pipelines. Each kind is one file, which writes the glue between the runtime and the user's code.

mod arrow;
mod call;
mod command;
mod datafusion;
pub mod held;
mod manifest;
mod polars;
mod rows;
mod sql;
mod syntax;

use proc_macro2::{Span, TokenStream};

pub use call::{Argument, Extern};
pub use held::Held;
pub use syntax::{Head, item_length, outside_name};

use crate::errors::Errors;

pub struct Kind {
    pub name: &'static str,
    /// A right side, for messages.
    pub example: &'static str,
    /// Whether `… in SESSION` may follow it.
    pub takes_session: bool,
    /// Whether it knows its tables by name, so that `#[schema(rename = "…")]` on a parameter means something.
    pub names_tables: bool,
    /// `None` after a mistake, which it has reported.
    pub glue: fn(&Extern<'_>, &mut Errors) -> Option<Glue>,
    /// For `table!` and `assert_table!`, unless the kind has no table that a test can hold.
    pub bridge: Option<Bridge>,
}

/// Writes `fn __theirs(&RecordBatch) -> Result<Their, Fault>` and `fn __ours(&Their) -> Result<RecordBatch, Fault>`,
/// where `Their` is the kind's table in memory. The span is the kind's name.
pub type Bridge = fn(Span, &mut Errors) -> Option<TokenStream>;

/// In both parts, `__ex` is the runtime's module `external` and the plain parameters are in scope.
#[derive(Default)]
pub struct Glue {
    /// Items and statements for when the plan is built. `__extern` is the `Declaration`.
    pub setup: TokenStream,
    /// Statements for each run. `__run` is the `Run`, and `?` takes a `Fault`.
    pub run: TokenStream,
}

const KINDS: &[Kind] = &[datafusion::KIND, polars::KIND, sql::KIND, arrow::KIND, rows::KIND, command::KIND];
