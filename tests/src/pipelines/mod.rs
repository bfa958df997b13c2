//! Pipelines: where they live, what they see, and how plain Rust calls them.

mod imports;
mod large;
mod pass_through;
mod plain_rust;
mod plan_text;
