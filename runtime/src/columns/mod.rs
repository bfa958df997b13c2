//! Column types, and the way between Rust values and Arrow arrays.

mod batch;
mod builder;
mod calendar;
mod cells;
mod collections;
pub mod decimal;
pub mod exchange;
pub mod gather;
pub mod keys;
pub mod print;
mod reader;
mod ready;
pub mod recode;
pub mod scaled;
#[cfg(feature = "files")]
mod size;
mod types;
mod value;
mod views;

pub use batch::Batch;
#[cfg(test)]
pub use builder::array_of;
#[cfg(all(feature = "files", not(target_arch = "x86_64")))]
pub use builder::byte_of;
pub use builder::{Builder, Rounding, Unfit, bits};
pub use gather::take;
pub use reader::{Reader, Values};
pub use types::{EnumType, Field, Kind, Name, StructType, TimeUnit, Type, position};
pub use value::{Store, Timestamp, Value};
pub use views::{INLINE_BYTES, compacted};

/// `Date` is a calendar day with no time zone.
pub type Date = chrono::NaiveDate;
