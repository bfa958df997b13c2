//! `extern "command"`, with `sh` and `cp` for a job.

use std::fs;
use std::path::{Path, PathBuf};

use pipeline_test::prelude::*;

use super::fails_saying;

#[derive(Schema)]
struct Id {
    id: i64,
}

pipeline! {
    extern "command" fn newest(old: Table<Id>, new: Table<Id>) -> Table<Id> = ["sh", "-c", "cp $1 $2", old, new, output];
    /// The planted bug: the wrong table.
    extern "command" fn newest_wrongly(old: Table<Id>, new: Table<Id>) -> Table<Id> = ["sh", "-c", "cp $0 $2", old, new, output];
    extern "command" fn swapped(a: Table<Id>, b: { name: String }) -> ({ name: String }, Table<Id>)
        = ["sh", "-c", "cp $0 $3; cp $1 $2", a, b, output.0, output.1];
    /// `$0` is the input, `$1` the output, and `$2` the word.
    extern "command" fn script(ids: Table<Id>, text: &str, word: &str) -> Table<Id> = ["sh", "-c", text, ids, output, word];
    extern "command" fn hurried(ids: Table<Id>, text: &str, word: &str) -> Table<Id>
        = ["sh", "-c", text, ids, output, word] timeout 1s;
    extern "command" fn reads_the_package(ids: Table<Id>) -> Table<Id>
        = ["sh", "-c", "test -f $2 && test $3 = src && cp ${0#--in=} $1", format!("--in={ids}"), output, "src/lib.rs", "src"];
    extern "command" fn absent(ids: Table<Id>) -> Table<Id> = ["./no-such-program", ids, output];
}

fn log(name: &str) -> PathBuf {
    std::env::temp_dir().join(format!("pipeline-test-log-{}-{name}", std::process::id()))
}

fn take_log(name: &str) -> String {
    let text = fs::read_to_string(log(name)).unwrap();
    fs::remove_file(log(name)).unwrap();
    text
}

const COUNTED: &str = "echo >> \"$2\"; cp $0 $1";

pipeline_test! {
    given ids = [(id), (1), (2), (3)];

    test passes_tables_as_files {
        expect newest([(id), (9)], ids) == ids;
        expect newest(ids, []) == [];
        expect reads_the_package(ids) == ids;
        flow (names, numbers) = swapped(ids, [(name), ("a")]);
        expect names == [(name), ("a")];
        expect numbers == ids;
    }

    #[ignore]
    test takes_the_wrong_table {
        expect newest_wrongly([(id), (9)], ids) == ids;
    }

    test reads_a_folder_of_parts {
        let parts = "mkdir $1; cp $0 $1/part-0; cp $0 $1/part-1; touch $1/_SUCCESS $1/.part-0.crc";
        expect script(ids, parts, "") == ids.union(ids);
    }

    test no_shell_reads_a_word {
        expect script(ids, "echo \"$2\" >&2; exit 3", "$(echo a); *") fails "$(echo a); *";
    }

    #[ignore]
    test runs_one_check {
        let path = log("check").display().to_string();
        flow copied = script(ids, COUNTED, &path);
        expect copied == ids;
        expect copied.unique(id);
    }

    #[ignore]
    test runs_generated_cases {
        let path = log("cases").display().to_string();
        given many: Id = any();
        expect script(many, COUNTED, &path) == many;
    }
}

#[test]
fn the_planted_bug_is_caught() {
    fails_saying(takes_the_wrong_table, &["9"]);
}

#[test]
fn reruns_and_cases_keep_to_their_budget() {
    runs_one_check();
    assert_eq!(take_log("check").lines().count(), 3);
    if std::env::var_os("PROPTEST_CASES").is_none() {
        runs_generated_cases();
        assert!((10..=30).contains(&take_log("cases").lines().count()));
    }
}

fn error(text: &str) -> String {
    script([Id { id: 1 }], text, "").batches().unwrap_err().to_string()
}

#[test]
fn a_failure_shows_the_end_of_stderr() {
    let report = error("seq 100000 >&2; exit 3");
    assert!(report.contains("exit status: 3") && report.contains("99981\n") && !report.contains("99980"), "{report}");
    assert!(error("echo oops >&2").contains("wrote nothing to `output`\nthe end of its stderr:\n  oops"));
    assert!(error("echo text > $1").contains("cannot read `output` as Parquet"));
    assert!(error("mkdir $1").contains("no part files"));
    assert!(error("mkdir -p $1/day=1").contains("without partition columns"));
    assert!(absent([Id { id: 1 }]).batches().unwrap_err().message().contains("cannot run `./no-such-program`"));
}

#[test]
fn the_folder_is_private_and_is_removed() {
    let report = error("pwd >&2; ls -ld . >&2; exit 1");
    let folder = report.lines().nth(2).unwrap().trim();
    assert!(folder.contains("pipeline-test-") && report.contains("drwx------"), "{report}");
    assert!(!Path::new(folder).exists());
}

#[test]
fn children_end_with_the_command() {
    let path = log("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    for (ending, is_in_time) in [("wait", false), ("cp $0 $1", true)] {
        // The pipe ends when the child does, which writes to it if it lives on.
        let reading = std::thread::spawn(|| fs::read_to_string(log("pipe")).unwrap());
        let text = format!("exec 3> \"$2\"; (sleep 20; echo alive >&3) & {ending}");
        let result = hurried([Id { id: 1 }], &text, path.to_str().unwrap()).batches();
        assert_eq!(reading.join().unwrap(), "");
        assert_eq!(result.is_err_and(|error| error.message().contains("stopped after 1s")), !is_in_time);
    }
    fs::remove_file(path).unwrap();
}
