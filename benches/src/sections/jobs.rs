//! The web-log job on large files, beside DuckDB, Polars and DataFusion. `jobs/measure.py` does the measuring.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::project::{Project, Run};

pub fn weblog_report(_: &[Project]) -> Result<String> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
    let target = benches.join("../target");
    let mut build = Command::new("cargo");
    build.current_dir(benches.join("..")).args(["build", "--release", "--package", "weblog-job", "--target-dir"]);
    Run::stdout_of(build.arg(&target))?;
    let paths = [benches.join("jobs/measure.py"), target.join("release/weblog-job"), benches.join("target")];
    Run::stdout_of(Command::new("python3").args(paths))
}
