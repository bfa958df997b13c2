//! How long the regression run of `examples/ad-billing` takes.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::median;
use crate::project::{BENCHES, Project, Run};

pub fn ad_billing(_: &[Project]) -> Result<String> {
    let script = Path::new(BENCHES).join("../examples/ad-billing/regress");
    let time = |_| {
        let start = Instant::now();
        Run::stdout_of(Command::new(&script).args(["--run-id", "benchmark"]))?;
        Ok(start.elapsed())
    };
    time(0)?;
    Ok(format!("{:.2} s, with the start of the broker.\n", median((0..5).map(time))?.as_secs_f64()))
}
