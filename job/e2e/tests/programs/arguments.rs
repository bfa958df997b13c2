//! Options, help and `explain`.

use crate::support::Folder;

const NEEDED: &str = "--day 2027-01-31 --wait 30m --price 19.99 --level Low --name bo";

fn echo(options: &str) -> String {
    format!("printf 'id\\n7\\n' | job echo run --one - {options}")
}

#[test]
fn options_are_spelled_as_literals() {
    let options = "--day 2027-01-31 --at '2027-01-31 10:00+01:00' --wait -1.5h --price -0.10 --ratio 2 --loud \
                   --sizes 1 2 --sizes 2_00 --level very-high --name 'a b' --tags x y --arg-output z";
    assert_eq!(
        Folder::new().run(&echo(options)),
        "text\n7 2027-01-31 Some(2027-01-31T09:00:00Z) -5400 -0.10 Some(2.0) true [1 2 200] VeryHigh a b [x y] Some(z)\n"
    );
}

#[test]
fn flags_options_and_lists_may_be_left_out() {
    let expected = "text\n7 2027-01-31 None 1800 19.99 None false [] Low bo [] None\n";
    assert_eq!(Folder::new().run(&echo(NEEDED)), expected);
    assert_eq!(Folder::new().run(&echo(&format!("{NEEDED} --loud false"))), expected);
}

#[test]
fn a_wrong_value_names_its_option() {
    for (right, wrong, message) in [
        ("2027-01-31", "2027-02-30", "--day: \"2027-02-30\" is not a date"),
        ("30m", "30", "--wait: \"30\" is not a duration"),
        ("30m", "0.5ns", "--wait: \"0.5ns\" is not a duration"),
        ("19.99", "1,5", "--price: \"1,5\" is not a number"),
        ("Low", "low", "--level: `Level` has no variant `low`"),
        ("bo", "bo --sizes 300", "--sizes: 300 does not fit in `u8`"),
        ("bo", "bo --sizes 1.5", "--sizes: \"1.5\" is not a whole number"),
        ("bo", "bo --loud yes", "--loud: \"yes\" is not true or false"),
        ("bo", "bo --nmae x", "--name"),
        ("--name bo", "", "--name <TEXT>"),
        ("bo", "bo --format xml", "--format: the formats are"),
        ("bo", "bo --dates soon", "--dates: "),
        ("bo", "bo --no-header=two", "no table `two`; the tables are one"),
        ("bo", "bo --format two=csv", "no table `two`"),
    ] {
        Folder::new().fails(&format!("job echo run --one sales.csv {}", NEEDED.replace(right, wrong)), 2, &[message]);
    }
}

#[test]
fn help_comes_from_the_signature_and_its_comment() {
    let help = Folder::new().run("job totals --help");
    for part in [
        "Adds up the units of each shop.\n\nSmall sales are left out.",
        "--sales <FILE>...",
        "id: i64, shop: Option<String>, units: i64",
        "--at-least <INTEGER>",
        "--no-header",
        "explain",
    ] {
        assert!(help.contains(part), "no {part:?} in: {help}");
    }
    assert!(!help.contains("An example"), "{help}");
    assert!(Folder::new().run("job totals run --help").contains("Result:\n  shop: Option<String>, units: i64"));
    assert!(Folder::new().run("job echo run --help").contains("--level <Low|very-high>"));
}

#[test]
fn explain_needs_no_option() {
    let plan = Folder::new().run("job totals explain");
    for part in [".filter(…)", "per shop", "totals(sales) reads 2 of 3 columns: shop, units", "Not given"] {
        assert!(plan.contains(part), "no {part:?} in: {plan}");
    }
    assert!(!Folder::new().run("job totals explain --at-least 1 --sales sales.csv").contains("Not given"));
    assert!(Folder::new().run("job split explain").contains("Result 2:"));
    Folder::new().fails("job every explain", 2, &["the plan depends on --parts"]);
}

#[test]
fn a_panic_outside_a_step_is_a_plain_message() {
    Folder::new().fails("job every run --sales sales.csv --parts 0", 1, &["divide by zero", "pipelines.rs"]);
}

#[test]
fn an_engine_that_is_not_built_in_names_its_feature() {
    for line in ["job copy run --sales sales.csv --engine datafusion", "job copy scheduler"] {
        Folder::new().fails(line, 2, &["the feature `cluster`"]);
    }
}
