//! Edits to the text of a subject's tests.

use anyhow::{Context, Result, ensure};

/// The name of the pivot test in every subject.
pub const PIVOT_TEST: &str = "counts_and_pivots_rows_into_columns";

/// Replaces the first `old`, which must be there: an edit that changes nothing would measure nothing.
pub fn replace(source: &str, old: &str, new: &str) -> Result<String> {
    ensure!(source.contains(old), "the test no longer contains {old:?}");
    Ok(source.replacen(old, new, 1))
}

/// Changes one input cell of the first test to a country that still counts as "other". It grows in each round, since
/// rustc keeps more of its work after an edit that moves nothing.
pub fn with_cell_edited(source: &str, round: usize) -> Result<String> {
    replace(source, r#""br""#, &format!(r#""br{}""#, "a".repeat(round + 1)))
}

/// Moves everything down by one more line in each round.
pub fn with_line_inserted(source: &str, round: usize) -> Result<String> {
    Ok("// A new line.\n".repeat(round + 1) + source)
}

/// Turns a file of one test into a file of `count`, each with its own name and data.
pub fn with_test_repeated(source: &str, count: usize) -> Result<String> {
    let (head, rest) = source.split_once("// begin repeated\n").context("no `// begin repeated` line")?;
    let (test, tail) = rest.split_once("// end repeated\n").context("no `// end repeated` line")?;
    // As wide as "safari" and last in order like it, so every subject's expected table stays valid.
    let copy = |n| test.replace(PIVOT_TEST, &format!("pivots_{n}")).replace("safari", &format!("web{n:03}"));
    Ok(format!("{head}{}{tail}", (0..count).map(copy).collect::<String>()))
}

/// Adds the test `stopwatch`, which calls the test `name` over and over and prints `nanos N` for each call.
pub fn with_stopwatch(source: &str, name: &str) -> String {
    format!(
        r#"{source}
#[test]
fn stopwatch() {{
    {name}(); // Thread pools and other one-time costs are left out.
    let began = std::time::Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || began.elapsed().as_secs() < 2 {{
        let start = std::time::Instant::now();
        {name}();
        times.push(start.elapsed());
    }}
    for time in times {{
        println!("nanos {{}}", time.as_nanos());
    }}
}}
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_finds_nothing_is_an_error() {
        assert!(with_cell_edited(r#"["us", "de"]"#, 0).is_err());
    }

    #[test]
    fn only_the_first_test_has_its_cell_edited() {
        assert_eq!(with_cell_edited(r#""br" "br""#, 3).unwrap(), r#""braaaa" "br""#);
    }

    #[test]
    fn repeated_tests_differ_in_name_and_data() {
        let source = format!("head\n// begin repeated\n{PIVOT_TEST} safari\n// end repeated\ntail");
        assert_eq!(with_test_repeated(&source, 2).unwrap(), "head\npivots_0 web000\npivots_1 web001\ntail");
    }
}
