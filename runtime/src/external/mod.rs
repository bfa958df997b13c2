//! `extern` pipelines: a step that hands whole tables to code that was written without this crate.
//!
//! The macros write the glue for each kind in the user's crate. It gets a [`Run`], takes the tables from it, calls the
//! user's code, and gives the results back.

#[cfg(feature = "files")]
pub mod command;
mod datafusion;
mod declaration;
pub mod held;
mod memo;
mod outcome;
mod parcel;
pub mod polars;
mod query;
mod run;
pub mod sql;

use std::sync::Arc;

pub use datafusion::with_tokio;
pub use declaration::Declaration;
pub use outcome::{Fault, IsPlain, IsResult, block_on};
pub use parcel::{Child, Layout, Parcel, Part, shared};
pub use run::Run;

pub use crate::{__arrow_bridge as arrow_bridge, RecordBatch};
pub use crate::{__datafusion_glue as datafusion_glue, __sql_glue as sql_glue};
pub use crate::{__polars_bridge as polars_bridge, __polars_glue as polars_glue};

use self::memo::Memo;
use crate::columns::{Batch, Field, Name};
use crate::engine::Settings;
use crate::plan::{Error, Hint, Hints, Plan, Site, Step};

pub(crate) const ORDER_FIX: &str = "Have it sort, on keys that leave no ties, before it relies on an order or returns one.\n  \
    If the order of the input is part of the test's meaning, mark the test `#[keep_order]`.";

/// One result of a call. The node's inputs are the call's tables.
#[derive(Clone)]
pub struct Extern {
    callee: Arc<Callee>,
    output: usize,
}

/// What the results of one call share.
struct Callee {
    site: &'static Site,
    /// The columns of each table that the user's code sees.
    inputs: Vec<Vec<Field>>,
    outputs: Vec<(&'static Site, Arc<[Field]>)>,
    glue: Box<Glue>,
    hints: Hints,
    query: String,
    is_slow: bool,
    memo: Memo,
}

type Glue = dyn Fn(&mut Run<'_>) -> Result<(), Fault> + Send + Sync;

impl Extern {
    pub(crate) fn fields(&self) -> Arc<[Field]> {
        self.callee.outputs[self.output].1.clone()
    }

    /// The columns that it reads, of all its tables.
    pub(crate) fn reads(&self) -> impl Iterator<Item = &Name> {
        self.callee.inputs.iter().flatten().map(|field| &field.name)
    }

    pub(crate) fn hints(&self) -> impl Iterator<Item = Hint> {
        self.callee.hints.all().chain(query::literals(&self.callee.query))
    }

    /// The rows of `node`, which is this step. `input` gives those of each of its inputs.
    pub(crate) fn batches(
        &self,
        node: &Plan,
        input: &mut dyn FnMut(usize) -> Result<Batch, Error>,
        settings: Settings,
    ) -> Result<Vec<Batch>, Error> {
        let callee = &*self.callee;
        let mut tables = Vec::with_capacity(callee.inputs.len());
        for (index, (fields, plan)) in callee.inputs.iter().zip(&node.inputs).enumerate() {
            let declared: Vec<_> = fields.iter().map(|field| plan.position(&field.name)).collect();
            tables.push(input(index)?.project(&declared));
        }
        let partitions = settings.partitions.unwrap_or(1);
        let call = || Run::new(callee, &node.inputs, &tables, partitions).call();
        Ok(callee.memo.recall(&tables, partitions, call)?.swap_remove(self.output))
    }
}

pub(crate) fn is_extern(node: &Plan) -> bool {
    matches!(node.step, Step::Extern(_))
}

/// Whether the two are results of one call, which must see the same rows.
pub(crate) fn is_same_call(one: &Plan, other: &Plan) -> bool {
    matches!((&one.step, &other.step), (Step::Extern(one), Step::Extern(other)) if Arc::ptr_eq(&one.callee, &other.callee))
}

/// Whether the step starts a process, so that a test can afford only a few runs of it.
pub(crate) fn is_slow(node: &Plan) -> bool {
    matches!(&node.step, Step::Extern(step) if step.callee.is_slow)
}

/// Whether the rows of `plan` stand in the order in which an extern returned them.
pub(crate) fn has_returned_order(mut plan: &Plan) -> bool {
    loop {
        match &plan.step {
            Step::Extern(_) => return true,
            Step::Project(_) | Step::Map { .. } | Step::FlatMap(_) | Step::Filter(_) => plan = &plan.inputs[0],
            _ => return false,
        }
    }
}
