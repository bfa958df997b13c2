//! How many events a stream takes each second, and that its state stays flat.

use std::fmt::Write;

use anyhow::{Context, Result};

use crate::project::{Project, Run};
use crate::report::NO_SUBJECT;
use crate::subject::OURS;

const STEPS: [(&str, &str); 5] = [
    ("tumbling", "`tumbling(1m)`"),
    ("sliding", "`sliding(1m, every: 12s)`"),
    ("session", "`session(5s)`"),
    ("distinct", "`distinct` within 10 s"),
    ("join", "a join within 10 s"),
];

pub fn events_per_second(projects: &[Project]) -> Result<String> {
    let Some(ours) = projects.iter().find(|project| project.subject.name == OURS) else {
        return Ok(NO_SUBJECT.to_owned());
    };
    let arguments = ["test", "--offline", "--release", "--test", "streams", "--", "--show-output"];
    let stdout = Run::stdout_of(ours.cargo().args(arguments))?;
    let mut table =
        "| Step | Events per second | First checkpoint | Largest checkpoint |\n|---|--:|--:|--:|\n".to_owned();
    for (name, step) in STEPS {
        let line = stdout.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        let figures: Vec<f64> = line.into_iter().flat_map(str::split_whitespace).flat_map(str::parse).collect();
        let [rate, first, most] = figures.try_into().ok().with_context(|| format!("no figures for {name}"))?;
        writeln!(table, "| {step} | {:.1}M | {:.0} kB | {:.0} kB |", rate / 1e6, first / 1e3, most / 1e3)?;
    }
    Ok(table)
}
