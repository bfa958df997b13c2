//! Behaviour, through the public interface only.
#![cfg(test)]

mod docs;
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
