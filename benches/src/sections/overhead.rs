//! What an `extern` pipeline adds to a call of the engine.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::median_printed;
use crate::project::{BENCHES, Project, Run, cargo_in};
use crate::report::readable;

pub fn engine_calls(_: &[Project]) -> Result<String> {
    let engines = Path::new(BENCHES).join("../engines");
    let stdout = Run::stdout_of(cargo_in(&engines).args(["run", "--bin", "overhead"]))?;
    let mut table = "| | By hand | As an `extern` | Overhead |\n|---|--:|--:|--:|\n".to_owned();
    for engine in ["DataFusion", "SQL", "Polars"] {
        let by_hand = median_printed(&stdout, &format!("{engine} by hand"))?;
        let ours = median_printed(&stdout, &format!("{engine} extern"))?;
        let percent = (ours.div_duration_f64(by_hand) - 1.0) * 100.0;
        writeln!(table, "| {engine} | {} | {} | {percent:+.0}% |", readable(by_hand), readable(ours))?;
    }
    Ok(table)
}
