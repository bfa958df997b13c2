#![cfg(test)]
#![forbid(unsafe_code)]

use ::arrays;

#[path = "../../arrow_tests.rs"]
mod tests;
