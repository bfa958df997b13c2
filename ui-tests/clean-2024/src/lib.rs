//! Expansions raise no lint in edition 2024, whatever names the user has taken.

#![deny(
    warnings,
    clippy::pedantic,
    let_underscore_drop,
    missing_docs,
    unit_bindings,
    unused_qualifications,
    unused_results
)]
#![forbid(unsafe_code)]

use pipeline_test as library;

pub mod every_form;
pub mod taken_names;
pub mod wrapped;
