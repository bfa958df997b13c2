//! `UPDATE_EXPECT=1` on an expected file. The test binary runs one of its own tests, with the variable set.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pipeline_test::prelude::*;

fn target() -> PathBuf {
    std::env::var_os("EXPECTED_FILE").expect("another test runs this one").into()
}

pipeline_test! {
    given t = [(shop, total), ("north", 20.0), ("south", 5.0)];

    #[ignore = "another test runs it"]
    test child_totals { expect t == file(target()) within 0.1; }

    #[ignore = "another test runs it"]
    test child_nothing { expect t.limit(0) == file(target()); }

    #[ignore = "another test runs it"]
    test child_twice(least in [0.0, 10.0]) { expect t.filter(|total| total > least) == file(target()); }

    #[ignore = "another test runs it"]
    test child_unordered { expect t.agg(shop = first(shop)) == file(target()); }

    #[ignore = "another test runs it"]
    test child_failing { expect t.assert(|total| total > 10.0, "is large") == file(target()); }
}

const UPDATE: &[&str] = &["UPDATE_EXPECT"];

/// What the test printed, as an error if it failed. The variables `set` are 1.
fn run(test: &str, path: &Path, set: &[&str]) -> Result<String, String> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", &format!("files::update::child_{test}")]).env("EXPECTED_FILE", path);
    command.env_remove("CI").env_remove("UPDATE_EXPECT").envs(set.iter().map(|name| (name, "1")));
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!printed.contains("running 0 tests"));
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

#[test]
fn a_missing_file_is_created_in_each_format() {
    let folder = tempfile::tempdir().unwrap();
    for extension in ["csv", "tsv.gz", "json", "jsonl", "avro", "parquet", "arrow"] {
        let path = folder.path().join(format!("new/t.{extension}"));
        assert!(run("nothing", &path, &[]).unwrap_err().contains("UPDATE_EXPECT=1 writes it"));
        assert!(run("nothing", &path, UPDATE).unwrap().contains("created"));
        run("totals", &path, &[]).unwrap_err();
        assert!(run("totals", &path, UPDATE).unwrap().contains("2 rows added"));
        run("totals", &path, &[]).unwrap();
    }
    assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 7, "a stray file is left");
}

/// The outcome of updating a file that has `text`, and its text afterwards.
fn update(test: &str, name: &str, text: &str, set: &[&str]) -> (Result<String, String>, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    (run(test, &path, set), fs::read_to_string(path).unwrap())
}

#[test]
fn the_header_the_order_and_tolerated_values_stay() {
    let (outcome, text) = update("totals", "t.csv", "\u{feff}Total,Shop\n5.05,south\n99,north\n", UPDATE);
    assert!(outcome.unwrap().contains("1 row changed"));
    assert_eq!(text.replace(".0,", ","), "\u{feff}Total,Shop\n5.05,south\n20,north\n");
}

#[test]
fn a_file_is_left_if_something_would_be_lost_or_still_fail() {
    for (test, name, old, set, reason) in [
        ("totals", "t.csv", "shop,total,why\nnorth,1,by hand\n", UPDATE, "`why`"),
        ("totals", "t.csv", "Sales\nshop,total\nnorth,1\n", UPDATE, "`Sales`"),
        ("totals", "t.jsonl", "{\"shop\":\"north\",\"total\":1,\"why\":0}\n", UPDATE, "`why`"),
        ("totals", "t.csv", "shop,total\nnorth,much\n", UPDATE, "it cannot be read"),
        ("totals", "t.csv", "shop,total\nnorth,1\n", &["UPDATE_EXPECT", "CI"], "`CI` is set"),
        ("unordered", "t.csv", "shop\nwest\n", UPDATE, "would fail with the new rows too"),
        ("failing", "t.csv", "shop,total\n", UPDATE, "is large"),
    ] {
        let (outcome, text) = update(test, name, old, set);
        let report = outcome.unwrap_err();
        assert!(report.contains(reason), "{report}");
        assert_eq!(text, old);
    }
}

#[test]
fn two_checks_cannot_both_have_their_way() {
    let (outcome, _) = update("twice", "t.csv", "shop,total\n", UPDATE);
    assert!(outcome.unwrap_err().contains("another check expects other rows"));
}
