//! The engine that computes the tables which checks and plain Rust ask for.

use std::sync::OnceLock;

use crate::columns::Batch;
use crate::engine::{self, Binding, Finish, Settings};
use crate::plan::{Error, Plan, Step};

/// Gives every column of the rows of a plan, in order.
pub type Runner = fn(&Plan, Settings) -> Result<Vec<Batch>, Error>;

/// Takes the place of the embedded engine, once a test program has set it.
pub static TEST_ENGINE: OnceLock<Runner> = OnceLock::new();

pub fn run(plan: &Plan, bindings: &[Binding], settings: Settings) -> Result<Vec<Batch>, Error> {
    run_through(plan, bindings, settings, None)
}

pub fn run_through(
    plan: &Plan,
    bindings: &[Binding],
    settings: Settings,
    finish: Option<Finish<'_>>,
) -> Result<Vec<Batch>, Error> {
    // Only a crate that has the feature can set it, so a plain test need not link the rest.
    if cfg!(feature = "files")
        && let Some(run) = TEST_ENGINE.get()
    {
        let batches = run(&bound(plan, bindings), settings)?;
        return batches.into_iter().map(finish.unwrap_or(&Ok)).collect();
    }
    engine::run_through(plan, bindings, settings, finish)
}

/// `plan`, with an input in place of each node that has a binding.
fn bound(plan: &Plan, bindings: &[Binding]) -> Plan {
    plan.rewrite(&mut |node, _| {
        let (_, batches) = bindings.iter().find(|(id, _)| *id == node.id())?;
        Some(Plan::new(Step::Input { fields: node.fields.clone(), batches: batches[..].into() }, Vec::new(), node.site))
    })
}
