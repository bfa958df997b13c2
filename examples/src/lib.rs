//! Small projects with their tests. `cargo test -p examples` runs them.

pub mod attribution;
pub mod clicks;
pub mod customer_history;
pub mod live_sessions;
#[rustfmt::skip]
pub mod page_views;
pub mod properties;
pub mod rides;
pub mod sessions;
pub mod shop;
#[rustfmt::skip]
pub mod weblog;

#[cfg(all(test, feature = "datafusion"))]
pipeline_test_job::test_on_datafusion!();
