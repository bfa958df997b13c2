//! Generated inputs.

mod constraints;
mod planted;
mod rates;
mod values;
