//! What expansions call so that rustc checks their types. The generic part is thin, since each test compiles it anew.

mod capture;
mod cell;
mod col;
mod kernel;
mod literal;
mod packed;
mod panics;
mod rules;
mod settle;
mod writer;

pub use capture::*;
pub use cell::*;
pub use col::*;
pub use kernel::*;
pub use literal::*;
pub use panics::catch;
pub use rules::*;
pub use settle::*;
pub use writer::*;
