//! What users write, as trees. A parser here records each mistake, assumes what was meant, and goes on.
//!
//! The arguments of a step and the rows of a table stay as tokens until they are lowered.

mod cell;
mod closure;
mod column;
mod expect;
mod file;
mod flow;
mod generated;
mod statement;
mod stream;
mod table;

pub use cell::{Cell, duration_nanos};
pub use closure::Closure;
pub use column::{Declared, Encoding, Header, check_column_type, column_name};
pub use expect::{Check, Expect, Rules};
pub use file::{File, needs_feature};
pub use flow::{Flow, Source, Step};
pub use generated::{Domain, Generated, Item, any_arguments};
pub use statement::{Body, Place, Statement};
pub use stream::{Action, Drive};
pub use table::{Row, TableSource, Written};
