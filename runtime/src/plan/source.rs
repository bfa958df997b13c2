//! Rows that are read only while a plan runs.

use std::any::Any;

use crate::columns::{Batch, Unfit};

/// Consecutive rows of a source. One thread reads them, a batch at a time.
pub type Part = Box<dyn Iterator<Item = Result<Batch, Unfit>> + Send>;

/// The parts of a source, in the order of their rows.
pub type Parts<'a> = Box<dyn Iterator<Item = Result<Part, Unfit>> + Send + 'a>;

/// How long the engine would like parts to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// Each part gets a state of its own, so the fewer the better, as long as every core has one.
    Long,
    /// The rows of a part wait in memory for those of the parts before it.
    #[cfg(feature = "files")]
    Short,
}

/// A table that need not fit in memory.
pub trait Source: Any + Send + Sync {
    /// Its batches have only the `wanted` columns, which are ascending positions among the step's fields.
    fn parts(&self, wanted: &[usize], cut: Cut) -> Parts<'_>;

    /// One of `count` shares of the rows, which follow each other. Any process that asks gets the same rows for it.
    #[cfg(feature = "files")]
    fn share(&self, wanted: &[usize], index: usize, _count: usize) -> Parts<'_> {
        if index == 0 { self.parts(wanted, Cut::Long) } else { Box::new(std::iter::empty()) }
    }

    /// About how many bytes it is stored in, as far as that is known.
    #[cfg(feature = "files")]
    fn bytes(&self) -> u64;

    /// Whether `parts` may be called again.
    fn repeats(&self) -> bool;

    /// Makes it repeat. Called before any row is read.
    fn keep(&self) -> Result<(), Unfit>;
}
