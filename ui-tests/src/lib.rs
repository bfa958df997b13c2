//! Each file in `cases/` has one mistake, and the `.stderr` beside it is all that the compiler says.
//!
//! `TRYBUILD=overwrite cargo test -p ui-tests` rewrites the `.stderr` files. Read every change.

#![cfg(test)]

use std::fs;

#[test]
fn each_mistake_gives_its_recorded_error() {
    trybuild::TestCases::new().compile_fail("cases/*/*.rs");
}

/// Rewriting the files would otherwise accept whatever the compiler said.
#[test]
fn each_recorded_error_stands_alone_and_shows_no_expansion() {
    let topics = fs::read_dir("cases").unwrap().map(|topic| topic.unwrap().path());
    let files = topics.flat_map(|topic| fs::read_dir(topic).unwrap()).map(|file| file.unwrap().path());
    let recorded: Vec<_> = files.filter(|path| path.extension().is_some_and(|kind| kind == "stderr")).collect();
    assert!(!recorded.is_empty());
    for path in recorded {
        let (name, text) = (path.display(), fs::read_to_string(&path).unwrap());
        let source = fs::read_to_string(path.with_extension("rs")).unwrap();
        let headlines: Vec<_> =
            text.lines().filter(|line| line.starts_with("error") || line.starts_with("warning")).collect();
        assert_eq!(headlines.len(), source.matches("// mistake").count().max(1), "{name}");
        assert!(headlines.iter().all(|line| line.starts_with("error") && !line.contains("__")), "{name}");
        assert!(!text.contains("originates in"), "{name} shows a macro backtrace");
    }
}
