#![cfg(test)]
#![forbid(unsafe_code)]

use arrow::array as arrays;

#[path = "../../arrow_tests.rs"]
mod tests;
