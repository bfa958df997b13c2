//! How long each form of expectation takes, beside the same check in Polars or DuckDB.

use std::fmt::Write;
use std::process::Command;

use anyhow::Result;

use super::median_printed;
use crate::project::{Project, Run};
use crate::report::{NO_SUBJECT, readable};
use crate::subject::OURS;

const SIZES: [&str; 3] = ["10", "100000", "1000000"];
const PEERS: [&str; 2] = ["Polars", "DuckDB"];

/// The name that the programs print, and the label of the row.
const FORMS: [(&str, &str); 15] = [
    ("equal", "`==`"),
    ("equal_fails", "`==` that fails, with its report"),
    ("computed", "`.map(…) == …`, with its rerun"),
    ("equal_floats", "`==`, three floats"),
    ("in_order", "`.sort_by(…) == … in order`"),
    ("within", "`within`, with a key"),
    ("sparse", "`within`, three floats, 0.01 neighbours a row"),
    ("close", "the same, 10 neighbours"),
    ("crowded", "the same, 300 neighbours"),
    ("crowded_fails", "the same, when it fails"),
    ("wildcards", "`contains` three rows with `_`"),
    ("contains", "`contains` a tenth of the rows"),
    ("all", "`all`"),
    ("unique", "`unique`"),
    ("satisfies", "`satisfies`"),
];

pub fn expectations(projects: &[Project]) -> Result<String> {
    let Some(ours) = projects.iter().find(|project| project.subject.name == OURS) else {
        return Ok(NO_SUBJECT.to_owned());
    };
    let arguments = ["test", "--offline", "--release", "--test", "compare", "--", "--show-output"];
    let our_times = Run::stdout_of(ours.cargo().args(arguments))?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/compare/peers.py");
    let peer_times = Run::stdout_of(Command::new("python3").arg(script).args(SIZES))?;

    let mut table = "| | 10 rows | Best peer | 100k rows | Best peer | 1M rows | Best peer |\n".to_owned();
    table += "|---|--:|--:|--:|--:|--:|--:|\n";
    for (form, label) in FORMS {
        write!(table, "| {label} |")?;
        for rows in SIZES {
            if (form, rows) == ("close", "1000000") {
                table += " too slow to run | |";
                continue;
            }
            let ours = median_printed(&our_times, &format!("{form} {rows}"))?;
            let of_peer = |peer| Some((median_printed(&peer_times, &format!("{peer} {form} {rows}")).ok()?, peer));
            let best = PEERS.into_iter().filter_map(of_peer).min();
            let best =
                best.map(|(time, peer)| format!("{peer} {} ({:.2}x)", readable(time), time.div_duration_f64(ours)));
            write!(table, " {} | {} |", readable(ours), best.unwrap_or_default())?;
        }
        table.push('\n');
    }
    Ok(table)
}
