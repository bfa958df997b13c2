//! The pipelines that the programs, the tests and the benchmark of the engines share.

pub mod generated;
pub mod pipelines;

/// The tables and the queries that `tests/` checks against DuckDB.
#[path = "../../../tests/src/tpch"]
pub mod tpch {
    mod data;
    mod queries;

    pub use data::*;
    pub use queries::*;
}
