//! The tested web-log report as a program. From the repository's root:
//!
//! ```sh
//! cargo run -p weblog-job -- run --hits examples/weblog-job/hits.tsv --no-header --now 2027-01-31 --days 30
//! ```

pipeline_test_job::main!(examples::weblog::report);
