//! Tests of `extern "polars"`.
#![cfg(test)]

#[path = "../../shared/every_type.rs"]
mod every_type;
mod frames;
#[path = "../../../tests/src/support.rs"]
mod support;
mod types;
