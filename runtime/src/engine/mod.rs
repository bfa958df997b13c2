//! The embedded engine: runs a plan on Arrow batches.

use crate::columns::Batch;
use crate::plan::{Error, Plan};

/// How a run is cut up. No result depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most rows that a source hands on at once.
    pub batch_rows: usize,
    /// How many parts each source is cut into, each with its own partial state. With `None`, one for a small table
    /// and otherwise enough for every core.
    pub partitions: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { batch_rows: 8192, partitions: None }
    }
}

/// Rows that stand in for the result of the node with this [`Plan::id`].
pub type Binding = (usize, Vec<Batch>);

/// The rows of `plan`, in order.
pub fn run(plan: &Plan, bindings: &[Binding], settings: Settings) -> Result<Vec<Batch>, Error> {
    let _ = (bindings, settings);
    Err(Error::table(Some(plan.site), "the engine is not built").with_row(&[], &Batch::empty(&[]), 0))
        .map_err(|e: Error| Error::step(plan.site, e.message()))
}
