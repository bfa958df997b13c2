//! Column types, and the way between Rust values and Arrow arrays.

mod batch;
mod builder;
pub mod exchange;
pub mod keys;
pub mod print;
mod reader;
pub mod recode;
pub mod scaled;
mod types;
mod value;

pub use batch::Batch;
pub use builder::{Builder, Rounding, Unfit, array_of};
pub use reader::{Reader, Values};
pub use types::{EnumType, Field, Kind, Name, StructType, TimeUnit, Type, position};
pub use value::{Store, Timestamp, Value};

/// `Date` is a calendar day with no time zone.
pub type Date = chrono::NaiveDate;
