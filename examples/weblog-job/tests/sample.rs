//! Runs the program on its sample.

use std::process::Command;

fn report(days: &str) -> (String, String) {
    let arguments = ["run", "--hits", "hits.tsv", "--no-header", "--now", "2027-01-31", "--days", days];
    let output = Command::new(env!("CARGO_BIN_EXE_weblog-job")).args(arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}");
    (stdout, stderr)
}

#[test]
fn counts_the_visits_of_the_last_days() {
    assert_eq!(report("30").0, "browser,us,other\nfirefox,2,1\nchrome,2,1\nsafari,1,0\nedge,0,1\n");
    assert_eq!(report("2").0, "browser,us,other\nchrome,1,0\n");
}

/// A program warns if its arithmetic wraps, so with `--release` this tests the profile.
#[test]
fn overflow_is_checked() {
    assert_eq!(report("30").1, "");
}
