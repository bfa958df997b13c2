//! The time and memory of jobs as whole processes. The scripts in `jobs/` do the measuring.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::project::{Project, Run};

pub fn weblog_report(_: &[Project]) -> Result<String> {
    measure("measure.py", "weblog-job")
}

pub fn on_each_engine(_: &[Project]) -> Result<String> {
    measure("engines.py", "e2e-cluster")
}

fn measure(script: &str, package: &str) -> Result<String> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
    let target = std::path::absolute(
        std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| benches.join("../target"), Into::into),
    )?;
    let mut build = Command::new("cargo");
    build.current_dir(benches.join("..")).args(["build", "--release", "--package", package, "--target-dir"]);
    Run::stdout_of(build.arg(&target))?;
    let data = std::env::var_os("BENCH_DATA").map_or_else(|| benches.join("target/data"), Into::into);
    let paths = [benches.join("jobs").join(script), target.join("release").join(package), data];
    Run::stdout_of(Command::new("python3").args(paths))
}
