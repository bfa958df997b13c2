//! The Rust blocks of README.md and `docs/*.md`, which `build.rs` extracts. A page's blocks share one module.

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
