use pipeline_test::prelude::*;

use crate::count_country_by_browser;

pipeline_test! {
    test no_visit_is_lost {
        given visits = any(browser: String, country: String in ["us", "br", "de"]);
        expect count_country_by_browser(visits).map(n = |us, other| us + other).select(browser, n)
            == visits.group_by(browser).agg(n = count());
    }
}
