//! `extern` pipelines, `table!` and `assert_table!`. Other versions of arrow, and Spark, are in `engines/`.

#[cfg(all(unix, feature = "files"))]
mod command;
mod held;
mod order;
mod rows;

/// The report of a test that must fail has each of `parts`.
#[track_caller]
fn fails_saying(test: fn(), parts: &[&str]) {
    let report = crate::support::failure(test);
    assert!(parts.iter().all(|part| report.contains(part)), "expected {parts:?} in:\n{report}");
}
