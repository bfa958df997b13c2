//! How long it takes to compare large tables, beside sorting one.

use std::fmt::Write;

use anyhow::Result;

use super::median_printed;
use crate::project::{Project, Run};
use crate::report::{NO_SUBJECT, readable};
use crate::subject::OURS;

pub fn large_tables(projects: &[Project]) -> Result<String> {
    let Some(ours) = projects.iter().find(|project| project.subject.name == OURS) else {
        return Ok(NO_SUBJECT.to_owned());
    };
    let arguments = ["test", "--offline", "--release", "--test", "compare", "--", "--show-output"];
    let stdout = Run::stdout_of(ours.cargo().args(arguments))?;
    let mut table = "| Columns | Sorting one | Equal, with the rerun | Ten differences, with the report |\n".to_owned();
    table += "|---|--:|--:|--:|\n";
    for (shape, columns) in [("mixed", "`i64`, `String`, `f64`"), ("floats", "three `f64`")] {
        let time = |what| median_printed(&stdout, &format!("{shape} {what}"));
        let sort = time("sort")?;
        let beside_sort =
            |what| time(what).map(|time| format!("{} ({:.2} sorts)", readable(time), time.div_duration_f64(sort)));
        let (equal, different) = (beside_sort("equal")?, beside_sort("different")?);
        writeln!(table, "| {columns} | {} | {equal} | {different} |", readable(sort))?;
    }
    Ok(table)
}
