//! Test a data pipeline as easily as a function.
//!
//! ```
//! use pipeline_test::prelude::*;
//!
//! pipeline! {
//!     pub fn revenue(orders: { shop: String, price: Decimal }) -> { shop: String, total: Decimal } {
//!         orders.group_by(shop).agg(total = sum(price))
//!     }
//! }
//!
//! pipeline_test! {
//!     test adds_up_each_shop {
//!         given orders = [(shop, price), ("north", 19.99), ("north", 0.01), ("south", 5)];
//!         expect revenue(orders) == [(shop, total), ("north", 20), ("south", 5)];
//!     }
//! }
//! ```
//!
//! Start with [`pipeline_test!`] and [`pipeline!`]. The manual is in the repository's `docs` folder.

mod check;
mod chosen;
mod columns;
mod compare;
#[cfg(feature = "files")]
mod dataset;
mod engine;
mod external;
#[cfg(feature = "files")]
pub mod files;
mod flow;
mod generate;
mod harness;
mod inspect;
#[cfg(feature = "files")]
#[doc(hidden)]
pub mod job;
mod macros;
#[cfg(feature = "files")]
mod pieces;
mod plan;
mod stream;
mod table;
mod typed;
mod update;

pub use arrow_array;
pub use arrow_array::RecordBatch;
pub use arrow_schema;
pub use bytes::Bytes;
pub use chrono;
pub use chrono::{NaiveDateTime, TimeDelta};
pub use columns::{Date, Timestamp};
#[cfg(feature = "files")]
pub use dataset::Files;
pub use generate::strategy;
pub use pipeline_test_macros::Schema;
pub use plan::{Cause, Error};
pub use proptest;
pub use rust_decimal;
pub use rust_decimal::Decimal;
pub use stream::{Running, Stream, StreamPlan};
pub use table::{IntoTable, Schema, Table};

/// The macros and the column types.
pub mod prelude {
    pub use std::collections::BTreeMap;

    pub use chrono::{Datelike as _, Timelike as _};

    // How `#[derive(Schema)]` finds this crate when the dependency has another name.
    #[doc(hidden)]
    pub use crate as pipeline_test;
    pub use crate::{
        Bytes, Date, Decimal, NaiveDateTime, Schema, Table, TimeDelta, Timestamp, assert_table, pipeline,
        pipeline_test, table,
    };
}

/// What expansions use. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use pipeline_test_macros::{held_table, pipelines, program, resume, suite};

    pub mod external {
        pub use crate::external::*;
    }

    pub use crate::check::Expectation;
    pub use crate::columns::{Builder, Field, Reader, Store, Type, Unfit, Value};
    #[cfg(feature = "files")]
    pub use crate::files::Format;
    pub use crate::flow::{Call, Measure, Over};
    pub use crate::harness::*;
    pub use crate::plan::{JoinKind, Reducer, Site};
    pub use crate::stream::{Bound, Late, Script, Windows, is_event_time};
    pub use crate::table::Argument;
    pub use crate::typed::*;
    pub use crate::update::{Origin, Source};
    pub use crate::{__owned_value as owned_value, Bytes, IntoTable, Schema, Table, TimeDelta, Timestamp};
}
