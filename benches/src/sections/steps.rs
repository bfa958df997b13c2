//! Each step and type on large tables, beside DuckDB, Polars and DataFusion. `steps/measure.py` does the measuring.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::project::{Project, Run};

pub fn workloads(_: &[Project]) -> Result<String> {
    Run::stdout_of(Command::new("python3").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("steps/measure.py")))
}
