//! How long a user waits for `cargo test`.

use std::time::Duration;

use anyhow::Result;

use super::{median, row};
use crate::project::{PIVOT, Project};
use crate::report::table;
use crate::source::{with_cell_edited, with_line_inserted, with_test_repeated};

pub fn cold_build(projects: &[Project]) -> Result<String> {
    Ok(table(&[row("cold build and first test", projects, |project| {
        project.clean()?;
        let time = project.must_pass(PIVOT, &project.source(PIVOT)?, "", 1)?.time;
        project.warm_up()?;
        Ok(time)
    })?]))
}

pub fn edit_one_test(projects: &[Project]) -> Result<String> {
    let size = Size { tests: 1, rounds: 5 };
    Ok(table(&[row("after editing a cell", projects, |project| time_edits(project, size, with_cell_edited))?]))
}

pub fn edit_many_tests(projects: &[Project]) -> Result<String> {
    let size = Size { tests: 200, rounds: 3 };
    Ok(table(&[
        row("after editing a cell", projects, |project| time_edits(project, size, with_cell_edited))?,
        row("after inserting a line at the top", projects, |project| time_edits(project, size, with_line_inserted))?,
    ]))
}

#[derive(Clone, Copy)]
struct Size {
    tests: usize,
    rounds: usize,
}

/// The median time from saving an edit to the verdict on the whole file.
fn time_edits(project: &Project, size: Size, edit: fn(&str, usize) -> Result<String>) -> Result<Duration> {
    project.warm_up()?;
    let source = with_test_repeated(&project.source(PIVOT)?, size.tests)?;
    let test = |source: &str| Ok(project.must_pass(PIVOT, source, "", size.tests)?.time);
    // Fills the incremental cache, so that each timed build differs from the last by one edit.
    test(&source)?;
    median((0..size.rounds).map(|round| test(&edit(&source, round)?)))
}
