//! Small projects with their tests. `cargo test -p examples` runs them.

#[rustfmt::skip]
pub mod page_views;
#[rustfmt::skip]
pub mod weblog;
