//! Behaviour, through the public interface only.
#![cfg(test)]

mod docs;
mod engine;
mod expectations;
mod external;
#[cfg(feature = "files")]
mod files;
mod generated;
mod models;
mod pipelines;
mod readme;
mod steps;
mod streams;
mod support;
mod tables;
mod tpch;
mod update;

#[cfg(all(test, feature = "datafusion"))]
pipeline_test_job::test_on_datafusion!();
