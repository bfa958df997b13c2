//! How long a test takes once it is built.

use std::time::Duration;

use anyhow::Result;

use super::{median_printed, row};
use crate::project::{PIVOT, PROPERTY, Project, TestFile};
use crate::report::table;
use crate::source::{PIVOT_TEST, with_stopwatch};

pub fn pivot_test(projects: &[Project]) -> Result<String> {
    let label =
        "the whole six-row test: build the tables, run, compare (pipeline-test also reruns in other row orders)";
    Ok(table(&[row(label, projects, |project| {
        project.warm_up()?;
        time_calls(project, PIVOT, PIVOT_TEST)
    })?]))
}

pub fn property_test(projects: &[Project]) -> Result<String> {
    let mut with_property = Vec::new();
    for project in projects {
        if let Some(mistake) = &project.subject.wrong_property {
            project.must_fail(PROPERTY, mistake)?;
            with_property.push(project);
        }
    }
    let label = "256 generated cases (Polars with proptest)";
    Ok(table(&[row(label, with_property, |project| time_calls(project, PROPERTY, "no_visit_is_lost"))?]))
}

/// The median time of a call of the test function `name`.
fn time_calls(project: &Project, file: TestFile, name: &str) -> Result<Duration> {
    let run = project.must_pass(file, &with_stopwatch(&project.source(file)?, name), "stopwatch", 1)?;
    median_printed(&run.stdout, "nanos")
}
