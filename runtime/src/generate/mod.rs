//! Makes up input tables, and shrinks one that fails.
//!
//! Tables here are small, so they are rows of [`Datum`]s, and become arrays only to be run.

mod datum;
mod domain;
mod draw;
mod edges;
mod hints;
mod pool;
mod shrink;
mod simpler;
mod spec;
pub mod strategy;

pub use datum::{Datum, batch, rows_of};
pub use domain::{Domain, Sampler};
pub use draw::{Drawer, Random};
pub use hints::Clues;
pub use shrink::Shrinker;
pub use spec::{MOST_ROWS, Reference, Rows, Spec};
