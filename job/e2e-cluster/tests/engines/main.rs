//! DataFusion and Ballista against the embedded engine. The programs are those of `src/main.rs`.
#![cfg(unix)]

mod cluster;
#[cfg(feature = "delta")]
mod delta;
mod generated;
mod losses;
mod refusals;
mod spilling;
mod support;
