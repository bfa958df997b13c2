//! The Markdown that the driver prints.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::project::{Project, Run};
use crate::subject::OURS;

pub const NO_SUBJECT: &str = "None of the chosen subjects takes part.";

/// The hardware and the versions that the figures belong to.
pub fn setting(projects: &[Project]) -> Result<String> {
    let wanted =
        RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()).with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted);
    let libraries =
        projects.iter().map(|project| Ok(format!("{} {}", project.subject.title, project.library_version()?)));
    Ok(format!(
        "- Hardware: {}, {} logical cores, {:.0} GiB of memory\n- System: {}, {}\n- Libraries: {}",
        system.cpus().first().map_or("unknown processor", |cpu| cpu.brand().trim()),
        std::thread::available_parallelism()?,
        system.total_memory() as f64 / f64::from(1 << 30),
        System::long_os_version().unwrap_or_else(|| std::env::consts::OS.to_owned()),
        Run::stdout_of(Command::new("rustc").arg("--version"))?.trim(),
        libraries.collect::<Result<Vec<_>>>()?.join(", "),
    ))
}

/// One thing that was measured, with each library's title and time.
pub struct Row {
    pub label: String,
    pub times: Vec<(&'static str, Duration)>,
}

/// A table with a column per library. Each peer's time is followed by its ratio to ours.
pub fn table(rows: &[Row]) -> String {
    let titles: Vec<_> = rows.iter().take(1).flat_map(|row| &row.times).map(|(title, _)| *title).collect();
    if titles.is_empty() {
        return NO_SUBJECT.to_owned();
    }
    let mut lines = vec![format!("| | {} |", titles.join(" | ")), format!("|---|{}", "--:|".repeat(titles.len()))];
    for Row { label, times } in rows {
        let ours = times.iter().find(|(title, _)| *title == OURS);
        let cells = times.iter().map(|(title, time)| match ours {
            Some((_, ours)) if *title != OURS => format!("{} ({:.2}x)", readable(*time), time.div_duration_f64(*ours)),
            _ => readable(*time),
        });
        lines.push(format!("| {label} | {} |", cells.collect::<Vec<_>>().join(" | ")));
    }
    lines.join("\n")
}

/// A time to three significant digits, in seconds or milliseconds.
pub fn readable(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    let (value, unit) = if seconds >= 1.0 { (seconds, "s") } else { (seconds * 1e3, "ms") };
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table_of(micros: &[(&'static str, u64)]) -> String {
        let times = micros.iter().map(|&(title, micros)| (title, Duration::from_micros(micros))).collect();
        table(&[Row { label: "edit".to_owned(), times }])
    }

    #[test]
    fn a_ratio_is_the_peers_time_over_ours() {
        assert_eq!(
            table_of(&[(OURS, 500_000), ("Slow", 4_750_000), ("Quick", 250_000)]),
            "| | pipeline-test | Slow | Quick |\n|---|--:|--:|--:|\n| edit | 500 ms | 4.75 s (9.50x) | 250 ms (0.50x) |"
        );
    }

    #[test]
    fn peers_alone_have_no_ratio() {
        assert_eq!(table_of(&[("Peer", 34)]), "| | Peer |\n|---|--:|\n| edit | 0.0340 ms |");
    }
}
