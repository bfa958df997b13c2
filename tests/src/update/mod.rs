//! `UPDATE_EXPECT=1`, from the command line to the rewritten file.

mod scratch;

use scratch::{Scratch, outcome};

const UPDATE: &[(&str, &str)] = &[("UPDATE_EXPECT", "1")];
const HINT: &str = "rerun with UPDATE_EXPECT=1";

/// Lines that begin with `-` are those before an update, and with `+` those after it.
fn version(diff: &str, dropped: char) -> String {
    let lines = diff.lines().filter(|line| !line.starts_with(dropped));
    lines.map(|line| line.replacen(['-', '+'], " ", usize::from(line.starts_with(['-', '+']))) + "\n").collect()
}

#[test]
fn rewrites_what_differs_so_that_it_passes() {
    let diff = include_str!("rewritten.diff");
    let scratch = Scratch::new("rewritten", &version(diff, '+'));
    let (passed, printed) = scratch.cargo_test(&["--tests"], UPDATE);
    assert!(passed, "{printed}");
    assert_eq!(scratch.read(), version(diff, '-'));
    let note = "updated the expected table: 1 row changed, 2 rows added, 1 row removed";
    assert_eq!(printed.matches(note).count(), 2, "{printed}");
    let (passed, printed) = scratch.cargo_test(&["--lib"], &[]);
    assert!(passed, "{printed}");
}

#[test]
fn leaves_what_no_table_should_mend() {
    let source = include_str!("refused.txt");
    let scratch = Scratch::new("refused", source);
    let binary = scratch.build();
    let cases: Vec<_> = source.lines().filter_map(|line| line.trim().strip_prefix("// ")?.split_once(": ")).collect();
    assert_eq!(cases.len(), 11);
    for (test, message) in cases {
        let (passed, printed) = outcome(scratch.command(&binary, UPDATE).args([test, "--nocapture"]).output());
        assert!(passed == (test == "meant_to_fail") && printed.contains(message), "{test}: {printed}");
    }
    assert_eq!(scratch.read(), source);
    assert!(!outcome(scratch.command(&binary, &[]).output()).1.contains(HINT));
}

#[test]
fn updates_from_many_processes_but_only_when_it_is_safe() {
    const TESTS: usize = 12;
    let source = |table: &dyn Fn(usize) -> String| {
        let test =
            |n| format!("\ttest t{n}_ {{\r\n\t\tgiven t = [(n), ({n})];\r\n\t\texpect t == {};\r\n\t}}\r\n", table(n));
        format!("// a\r\npipeline_test::pipeline_test! {{\r\n{}}}\r\n", (0..TESTS).map(test).collect::<String>())
    };
    let (before, after) = (source(&|_| "[]".into()), source(&|n| format!("[\r\n\t\t\t(n),\r\n\t\t\t({n}),\r\n\t\t]")));
    let scratch = Scratch::new("processes", &before);
    let binary = scratch.build();
    let edited = before.replace("// a", "// b");
    for (text, set, message) in [
        (&before, &[][..], HINT),
        (&before, &[("UPDATE_EXPECT", "0")], HINT),
        (&before, &[("UPDATE_EXPECT", "1"), ("CI", "true")], "`CI` is set"),
        (&edited, UPDATE, "the file has changed since it was compiled"),
    ] {
        scratch.write(text);
        let (passed, printed) = outcome(scratch.command(&binary, set).output());
        assert!(!passed && printed.matches(message).count() == TESTS, "{printed}");
        assert_eq!(&scratch.read(), text);
    }

    scratch.write(&before);
    let start = |n| scratch.command(&binary, UPDATE).arg(format!("t{n}_")).spawn().unwrap();
    for child in (0..TESTS).map(start).collect::<Vec<_>>() {
        let (passed, printed) = outcome(child.wait_with_output());
        assert!(passed, "{printed}");
    }
    assert_eq!(scratch.read(), after);
}
