use polars::prelude::*;
use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, prop_assert, proptest};
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{collect_by_browser, count_country_by_browser};

// A small pool gives groups of several rows, and is far cheaper to draw from than arbitrary text.
const BROWSERS: &[&str] = &["firefox", "Firefox", "chrome", "safari", "", " ", "浏览器"];
const COUNTRIES: &[&str] = &["us", "br", "de"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 256,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_visit_is_lost(rows in vec((select(BROWSERS), select(COUNTRIES)), 0..=8)) {
        let (browsers, countries): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let visits = df!("browser" => browsers, "country" => countries)?.lazy();
        let pivoted = count_country_by_browser(visits.clone())
            .select([col("browser"), (col("us") + col("other")).alias("n")]);
        let counted = visits.group_by([col("browser")]).agg([len().cast(DataType::Int64).alias("n")]);
        let (pivoted, counted) = (collect_by_browser(pivoted)?, collect_by_browser(counted)?);
        prop_assert!(pivoted.equals_missing(&counted), "{:?} != {:?}", pivoted.columns(), counted.columns());
    }
}
