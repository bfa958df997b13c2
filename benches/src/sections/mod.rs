//! The things that are measured, in the order in which they run.

mod compare;
mod in_process;
mod jobs;
mod overhead;
mod regress;
mod steps;
mod streams;
mod test_loop;

use std::time::Duration;

use anyhow::{Context, Result};

use crate::project::Project;
use crate::report::Row;

pub struct Section {
    /// Selects the section on the command line.
    pub name: &'static str,
    pub title: &'static str,
    /// Takes the measurements and gives them as Markdown.
    pub measure: fn(&[Project]) -> Result<String>,
}

pub const SECTIONS: &[Section] = &[
    Section { name: "cold", title: "Cold build", measure: test_loop::cold_build },
    Section { name: "edit", title: "Edit to verdict, one test", measure: test_loop::edit_one_test },
    Section { name: "many", title: "Edit to verdict, a file of 200 tests", measure: test_loop::edit_many_tests },
    Section { name: "case", title: "Time per case", measure: in_process::pivot_test },
    Section { name: "property", title: "Property test", measure: in_process::property_test },
    Section { name: "overhead", title: "Overhead per call of an engine", measure: overhead::engine_calls },
    Section { name: "compare", title: "Expectations", measure: compare::expectations },
    Section { name: "streams", title: "Streams of 10M events", measure: streams::events_per_second },
    Section { name: "steps", title: "Steps on 10M rows", measure: steps::workloads },
    Section { name: "jobs", title: "A job on large files", measure: jobs::weblog_report },
    Section { name: "engines", title: "A job on each engine", measure: jobs::on_each_engine },
    Section { name: "regress", title: "A regression run", measure: regress::ad_billing },
];

/// Measures each project in turn.
fn row<'a>(
    label: &str,
    projects: impl IntoIterator<Item = &'a Project>,
    measure: impl Fn(&Project) -> Result<Duration>,
) -> Result<Row> {
    let times = projects.into_iter().map(|project| {
        eprintln!("  {}: {label}", project.subject.title);
        Ok((project.subject.title, measure(project)?))
    });
    Ok(Row { label: label.to_owned(), times: times.collect::<Result<_>>()? })
}

/// The median of the times that a program printed as lines of `label` and a number of nanoseconds.
fn median_printed(stdout: &str, label: &str) -> Result<Duration> {
    let nanos = stdout.lines().filter_map(|line| line.strip_prefix(label)?.strip_prefix(' '));
    median(nanos.map(|nanos| Ok(Duration::from_nanos(nanos.parse()?))))
}

fn median(times: impl Iterator<Item = Result<Duration>>) -> Result<Duration> {
    let mut times = times.collect::<Result<Vec<_>>>()?;
    times.sort();
    times.get(times.len() / 2).copied().context("nothing was timed")
}
