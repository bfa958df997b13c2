//! What the other modules share.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

/// The panic message of a test that must fail. An `#[ignore]`d `test name { … }` is passed as `name`.
#[track_caller]
pub fn failure(test: fn()) -> String {
    let Err(payload) = catch_unwind(test) else { panic!("a test that must fail passed") };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a panic carries text").to_string(),
    }
}

/// Checks `#[should_panic]` tests that set wrong checks beside right ones. An `expect` under a comment
/// `// fails: some words … more words` must fail with those words in its report, and every other must pass.
macro_rules! fail_as_noted {
    ($($test:ident),* $(,)?) => {
        mod noted {$(
            #[test]
            fn $test() {
                let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../", file!()));
                let message = $crate::support::failure(super::$test);
                let surprises = $crate::support::surprises(file!(), source, stringify!($test), &message);
                assert!(surprises.is_empty(), "\n{}", surprises.join("\n"));
            }
        )*}
    };
}
pub(crate) use fail_as_noted;

/// Each way in which the failure `message` of `test` departs from the notes in its source.
pub fn surprises(file: &str, source: &str, test: &str, message: &str) -> Vec<String> {
    let mut surprises = Vec::new();
    let mut reports: BTreeMap<usize, &str> = BTreeMap::new();
    for report in message.split(&format!("\n{file}:")).filter(|report| !report.trim().is_empty()) {
        match report.split_once(": ").and_then(|(line, text)| Some((line.parse().ok()?, text))) {
            Some((line, text)) => drop(reports.insert(line, text)),
            None => surprises.push(format!("no check failed, but: {report}")),
        }
    }
    let body = source.lines().zip(1..).skip_while(|(text, _)| text.trim() != format!("test {test} {{"));
    for (text, number) in body.take_while(|(text, _)| *text != "    }") {
        let Some(note) = text.trim().strip_prefix("// fails: ") else { continue };
        match reports.remove(&(number + 1)) {
            Some(report) if note.split(" … ").all(|words| report.contains(words)) => {}
            Some(report) => surprises.push(format!("{file}:{number}: should fail with `{note}`, not: {report}")),
            None => surprises.push(format!("{file}:{number}: passed, but should fail with `{note}`")),
        }
    }
    surprises.extend(reports.iter().map(|(line, report)| format!("{file}:{line}: should pass, but: {report}")));
    surprises
}

#[test]
fn a_report_must_match_its_note() {
    let source = "test t {\n// fails: one … two\nexpect a;\nexpect b;\n    }";
    let count = |message| surprises("t.rs", source, "t", message).len();
    assert_eq!(count("\nt.rs:3: one, two\n"), 0);
    assert_eq!(count("\nt.rs:3: one\n"), 1);
    assert_eq!(count("\nt.rs:4: one, two\n"), 2);
    assert_eq!(count("some other panic"), 2);
}

#[test]
#[should_panic(expected = "a test that must fail passed")]
fn a_passing_test_has_no_failure() {
    failure(|| ());
}
