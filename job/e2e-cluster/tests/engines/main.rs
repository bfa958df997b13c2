//! DataFusion and Ballista against the embedded engine. The programs are those of `src/main.rs`.
#![cfg(unix)]

mod generated;
