//! Tables that are larger than the memory that a job may use.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Read;
use std::process::Command;

use rustix::process::Signal;

use crate::support::{Folder, has_file, sales, wait_until};

const LIMIT: usize = 128 << 20;
const ROW_BYTES: usize = 1000;
const LIMITED: &str = "--engine datafusion --memory 128M --partitions 2";

/// The most memory that the line was seen to take. It must succeed, and leave nothing in its temporary folder.
#[track_caller]
fn peak(folder: &Folder, line: &str) -> usize {
    let (mut job, mut peak) = (folder.start(line), 0);
    wait_until(|| {
        let status = fs::read_to_string(format!("/proc/{}/status", job.id())).unwrap_or_default();
        let so_far =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
        peak = peak.max(so_far.unwrap_or(0) << 10);
        !job.is_running()
    });
    assert_eq!(job.ending().stderr, "", "{line}");
    assert_eq!(fs::read_dir(job.tmp()).unwrap().count(), 0);
    peak
}

fn large(program: &'static str, times_the_limit: usize) -> Folder {
    Folder::new(program).with("large.csv", &sales(times_the_limit * LIMIT / ROW_BYTES, ROW_BYTES))
}

#[track_caller]
fn assert_spills(folder: &Folder) {
    // Unoptimised code takes far more memory than that of a release.
    let code = peak(folder, &format!("run --sales sales.csv -o found.arrow {LIMITED}"));
    let found = peak(folder, &format!("run --sales large.csv -o found.csv {LIMITED}"));
    let embedded = peak(folder, "run --sales large.csv -o embedded.csv");
    assert!(found <= LIMIT + code && embedded > LIMIT + code, "{found} and {embedded} bytes, of which {code} are code");
    assert!(fs::read(folder.path("found.csv")).unwrap() == fs::read(folder.path("embedded.csv")).unwrap());
}

#[test]
fn a_sort_of_four_times_the_limit_stays_within_it() {
    assert_spills(&large("sorted", 4));
}

#[test]
fn so_do_joins_and_aggregates() {
    let mut folder = large("", 2);
    for program in ["paired", "by_shop", "by_note", "distinct_notes", "numbered"] {
        folder = folder.running(program);
        assert_spills(&folder);
    }
}

/// A machine with many cores asks for as many.
#[test]
fn so_does_a_job_with_more_partitions_than_fit() {
    let (folder, line) =
        (Folder::new("paired"), "run --sales sales.csv -o found.csv --engine datafusion --memory 128M");
    let [few, many] = [1, 1024].map(|count| peak(&folder, &format!("{line} --partitions {count}")));
    assert!(many <= few + LIMIT / 4, "{few} and {many} bytes");
    assert_eq!(folder.read("found.csv"), folder.run("run --sales sales.csv"));
}

#[test]
fn a_scan_of_more_than_fits_is_refused() {
    let folder = large("running", 1);
    folder.ending(&format!("run --sales large.csv {LIMITED} -o out.csv")).assert_failed(1, &[".over(…)", "32 MiB"]);
}

#[test]
fn an_interrupted_run_removes_what_it_has_spilled() {
    let folder = large("sorted", 1);
    let mut job = folder.start(&format!("run --sales large.csv {LIMITED} -o out.csv"));
    wait_until(|| has_file(&job.tmp()));
    job.signal(Signal::TERM);
    job.ending().assert_failed(1, &["interrupted"]);
    assert!(!has_file(&job.tmp()) && !folder.path("out.csv").exists());
}

#[test]
fn so_does_one_whose_rows_nobody_reads() {
    let folder = Folder::new("sorted").with("large.csv", &sales(4000, ROW_BYTES));
    assert!(Command::new("mkfifo").arg(folder.path("out.csv")).status().unwrap().success());
    let mut job = folder.start(&format!("run --sales large.csv {LIMITED} -o out.csv"));
    let mut pipe = File::open(folder.path("out.csv")).unwrap();
    pipe.read_exact(&mut [0; 2 * ROW_BYTES]).unwrap();
    job.signal(Signal::TERM);
    job.ending().assert_failed(1, &["interrupted"]);
    assert_eq!(fs::read_dir(job.tmp()).unwrap().count(), 0);
}
