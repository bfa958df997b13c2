//! Visits by browser and country: a report on a log that is ready for it, and the whole example.

#[path = "../../../../examples/src/weblog.rs"]
mod example;

use pipeline_test::Files;
use pipeline_test::files::Options;
use pipeline_test::prelude::*;

use self::example::{count_country_by_browser, with_browser};
use crate::{Inputs, Job, collect};

pipeline! {
    fn browsers(hits: { status: i64, user_agent: String, country: String }) -> { browser: String, us: i64, other: i64 } {
        hits.filter(|status| status == 200).pipe(with_browser).pipe(count_country_by_browser)
    }
}

pub fn job(name: &str, inputs: &Inputs) -> Option<Job> {
    match name {
        "browsers" => Some(collect(browsers(inputs.table("hits")))),
        "browsers_in_file" => Some(collect(browsers(Files::new(inputs.path("path"))))),
        "example" => {
            let hits = Files::new(inputs.path("path")).options(Options { header: false, ..Options::default() });
            Some(collect(example::report(hits, "2027-01-31T00:00:00Z".parse().expect("it is a time"), 30)))
        }
        _ => None,
    }
}
