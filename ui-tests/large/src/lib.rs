//! A table of 5,000 rows and a flow of 200 steps compile and pass. `build.rs` writes them.

#![cfg(test)]

use pipeline_test::prelude::*;

include!(concat!(env!("OUT_DIR"), "/tests.rs"));
