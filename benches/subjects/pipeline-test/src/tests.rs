use pipeline_test::prelude::*;

use crate::count_country_by_browser;

pipeline_test! {
    // begin repeated
    test counts_and_pivots_rows_into_columns {
        given visits = [
            (browser: String, country: String),
            ("firefox", "us"),
            ("chrome",  "us"),
            ("safari",  "us"),
            ("firefox", "us"),
            ("firefox", "br"),
            ("chrome",  "de"),
        ];
        expect count_country_by_browser(visits) == [
            (browser,   us, other),
            ("firefox", 2,  1),
            ("safari",  1,  0),
            ("chrome",  1,  1),
        ];
    }
    // end repeated
}
