//! The `#[test]`s that a block makes.

use std::process::Command;

use pipeline_test::prelude::*;

use crate::support::failure;

pipeline! {
    fn older(t: { age: i64 }, days: i64, strict: bool) -> { .. } {
        t.filter(|age| age > days || (!strict && age == days))
    }

    fn tagged(t: { age: i64 }, prefix: &str, price: Decimal, day: Date) -> { tag: String } {
        t.map(tag = |age| format!("{prefix}{age}/{price}/{day}")).select(tag)
    }
}

pipeline_test! {
    given t = [(age), (7), (30)];

    test keeps(days in [7, 30], strict in [true, false]) {
        let kept = i64::from(days == 7) + i64::from(!strict);
        expect older(t, days, strict).agg(n = count()) == [(n), (kept)];
    }

    test together((days, kept) in [(-1, 2), (7, 1)]) {
        expect older(t, days, true).agg(n = count()) == [(n), (kept)];
    }

    test values_take_their_types((price, text) in [(1, "1"), (2.50, "2.50")], prefix in ["", "a b"]) {
        expect tagged(t, prefix, price, "2027-01-01") contains [(tag), (format!("{prefix}7/{text}/2027-01-01"))];
    }

    /// A test may have the name of the pipeline that it calls.
    test older {
        expect older(t, 7, true) == [(age), (30)];
    }

    #[cfg(any())]
    test attributes_pass_through {
        expect t == [];
    }

    #[should_panic]
    test every_check_runs {
        expect t == [];
        expect t succeeds;
        expect t.all(|age| age > 7);
    }
}

#[test]
fn each_combination_is_named_after_its_values() {
    let listed =
        Command::new(std::env::current_exe().unwrap()).args(["--list", "tables::parameters::"]).output().unwrap();
    let listed = String::from_utf8(listed.stdout).unwrap();
    let names = |test: &str| {
        let prefix = format!("tables::parameters::{test}::");
        listed.lines().filter_map(|line| line.strip_prefix(&prefix)?.strip_suffix(": test")).collect::<Vec<_>>()
    };
    assert_eq!(
        names("keeps"),
        ["days_30_strict_false", "days_30_strict_true", "days_7_strict_false", "days_7_strict_true"]
    );
    assert_eq!(names("together"), ["days_7_kept_1", "days_minus_1_kept_2"]);
    assert_eq!(names("older"), ["test"]);
}

#[test]
fn all_that_fail_are_reported() {
    let message = failure(every_check_runs);
    assert!(message.contains("2 rows are extra") && message.contains("`all` is false for 1 of 2 rows"), "{message}");
}
