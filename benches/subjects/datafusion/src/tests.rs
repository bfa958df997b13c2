use datafusion::arrow::array::{RecordBatch, record_batch};
use datafusion::assert_batches_sorted_eq;
use datafusion::error::Result;
use datafusion::prelude::*;

use super::count_country_by_browser;

/// Runs the pipeline in one partition, since repartitioning a tiny table only costs time.
async fn run(visits: RecordBatch) -> Result<Vec<RecordBatch>> {
    let session = SessionContext::new_with_config(SessionConfig::new().with_target_partitions(1));
    count_country_by_browser(session.read_batch(visits)?)?.collect().await
}

// begin repeated
#[tokio::test]
async fn counts_and_pivots_rows_into_columns() {
    let visits = record_batch!(
        ("browser", Utf8, ["firefox", "chrome", "safari", "firefox", "firefox", "chrome"]),
        ("country", Utf8, ["us", "us", "us", "us", "br", "de"])
    )
    .unwrap();
    let expected = [
        "+---------+----+-------+",
        "| browser | us | other |",
        "+---------+----+-------+",
        "| firefox | 2  | 1     |",
        "| safari  | 1  | 0     |",
        "| chrome  | 1  | 1     |",
        "+---------+----+-------+",
    ];
    let actual = run(visits).await.unwrap();
    assert_batches_sorted_eq!(expected, &actual);
}
// end repeated
