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
    let mut table = "| | By hand | A run of the `extern` | With its plan |\n|---|--:|--:|--:|\n".to_owned();
    for engine in ["DataFusion", "SQL", "Polars"] {
        let time = |what| median_printed(&stdout, &format!("{engine} {what}"));
        let by_hand = time("by hand")?;
        let beside_hand = |what| {
            time(what)
                .map(|ours| format!("{} ({:+.0}%)", readable(ours), ours.div_duration_f64(by_hand) * 100.0 - 100.0))
        };
        let (run, whole) = (beside_hand("run")?, beside_hand("plan and run")?);
        writeln!(table, "| {engine} | {} | {run} | {whole} |", readable(by_hand))?;
    }
    Ok(table)
}
