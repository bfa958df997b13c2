//! The smallest job.

use pipeline_test::prelude::*;

pipeline! {
    /// Counts the visits to each host.
    fn hosts(visits: { at: Timestamp, host: String }, since: Timestamp) -> { host: String, n: i64 } {
        visits.filter(|at| at >= since).group_by(host).agg(n = count())
    }
}

pipeline_test_job::main!(hosts);
