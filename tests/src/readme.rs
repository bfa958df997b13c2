//! The README shows the compiler's and the harness's own words.

use pipeline_test::prelude::*;

use crate::support::failure;

const README: &str = include_str!("../../README.md");

pipeline_test! {
    #[ignore = "it must fail"]
    test counts_and_pivots {
        given visits = [
            (browser,   country, agent),
            ("firefox", "us",    "Firefox/140"),
            ("firefox", "us",    "Firefox/139"),
            ("safari",  "us",    "Safari on a Cubot phone"),
            ("chrome",  "de",    "Chrome/131"),
        ];
        expect visits
            .filter(|agent| !agent.contains("bot"))
            .group_by(browser)
            .pivot(country in [us, de], count())
        == [
            (browser,   us, de),
            ("firefox", 1,  0),
            ("safari",  1,  0),
            ("chrome",  0,  1),
        ];
    }
}

fn assert_shown(text: &str) {
    let block = format!("```text\n{}\n```", text.trim());
    assert!(README.replace("\r\n", "\n").contains(&block), "README.md should have:\n{block}");
}

#[test]
fn the_compile_error_is_the_recorded_one() {
    assert_shown(include_str!("../../ui-tests/cases/columns/misspelled.stderr"));
}

#[test]
fn the_failure_is_what_a_test_prints() {
    assert_shown(&failure(counts_and_pivots));
}
