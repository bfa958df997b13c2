//! Tests of `extern "datafusion"` and `extern "sql"`. The package `on-datafusion-55` builds the same source.
#![cfg(test)]

#[path = "../../shared/every_type.rs"]
mod every_type;
mod frames;
mod sessions;
mod sql;
#[path = "../../../tests/src/support.rs"]
mod support;
