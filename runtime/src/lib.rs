//! Test a data pipeline as easily as a function.

#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod columns;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod plan;

#[doc(hidden)]
pub mod __private {
    pub use crate::columns::{Reader, Value};
}
