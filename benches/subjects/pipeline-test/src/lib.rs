//! The pivot pipeline on pipeline-test.

#[cfg(test)]
mod property;
#[cfg(test)]
mod tests;

use pipeline_test::prelude::*;

pipeline! {
    /// Counts each browser's visits from the US and from elsewhere.
    pub fn count_country_by_browser(visits: { browser: String, country: String })
        -> { browser: String, us: i64, other: i64 }
    {
        visits
            .map(country = |country| if country == "us" { "us" } else { "other" })
            .group_by(browser)
            .pivot(country in [us, other], count())
    }
}
