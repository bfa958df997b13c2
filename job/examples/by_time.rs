//! Sorts logs that need not fit in memory, from plain Rust. It needs the feature `cluster`.

use pipeline_test::Files;
use pipeline_test::prelude::*;
use pipeline_test_job::DataFusion;

pipeline! {
    fn by_time(visits: { at: Timestamp }) -> { .. } { visits.sort_by(at) }
}

fn main() -> Result<(), pipeline_test::Error> {
    let engine = DataFusion::default().memory(2 << 30);
    engine.write(&by_time(Files::new("logs/*.tsv")), "visits.parquet")?;
    Ok(())
}
