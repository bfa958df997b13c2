//! Files into and out of a pipeline, with no command line.

use pipeline_test::Files;
use pipeline_test::files::Options;
use pipeline_test::prelude::*;

pipeline! {
    fn hosts(visits: { at: Timestamp, host: String }) -> { host: String, n: i64 } {
        visits.group_by(host).agg(n = count())
    }
}

fn main() -> Result<(), pipeline_test::Error> {
    let visits = Files::new("logs/*.tsv").options(Options { header: false, ..Options::default() });
    hosts(visits).write("hosts.parquet")?;
    Ok(())
}
