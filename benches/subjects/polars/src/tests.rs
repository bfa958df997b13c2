use polars::prelude::*;

use super::{collect_by_browser, count_country_by_browser};

// begin repeated
#[test]
fn counts_and_pivots_rows_into_columns() {
    let visits = df!(
        "browser" => ["firefox", "chrome", "safari", "firefox", "firefox", "chrome"],
        "country" => ["us", "us", "us", "us", "br", "de"],
    )
    .unwrap();
    let expected = df!(
        "browser" => ["chrome", "firefox", "safari"],
        "us" => [1_i64, 2, 1],
        "other" => [1_i64, 1, 0],
    )
    .unwrap();
    let actual = collect_by_browser(count_country_by_browser(visits.lazy())).unwrap();
    assert!(actual.equals_missing(&expected), "{:?}", actual.columns());
}
// end repeated
