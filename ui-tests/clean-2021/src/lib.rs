//! The same programs as `clean-2024`, in edition 2021 and with the dependency under another name.

#![deny(warnings, clippy::pedantic, missing_docs, unused_qualifications, unused_results)]
#![forbid(unsafe_code)]

use renamed as library;

#[rustfmt::skip]
#[path = "../../clean-2024/src/every_form.rs"]
pub mod every_form;
#[rustfmt::skip]
#[path = "../../clean-2024/src/taken_names.rs"]
pub mod taken_names;
#[rustfmt::skip]
#[path = "../../clean-2024/src/wrapped.rs"]
pub mod wrapped;
