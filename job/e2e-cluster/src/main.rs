//! Several programs in one binary, so that they are linked once. `PROGRAM` names the one to run.

use std::process::ExitCode;

use e2e_cluster::generated;
use e2e_cluster::pipelines::*;
use e2e_cluster::tpch::{pricing_summary, shipping_priority};
use examples::weblog::report;
use pipeline_test::Table;
use pipeline_test_job::__private::{Output, Program, Slot};

macro_rules! programs {
    ($($name:ident),*) => {
        $(mod $name {
            pipeline_test_job::main!(crate::$name);
        })*

        fn main() -> ExitCode {
            match std::env::var("PROGRAM").as_deref() {
                $(Ok(stringify!($name)) => $name::main(),)*
                Ok("generated") => made("seed", |seed| generated::plan(seed).0),
                Ok("chain") => made("steps", generated::chain),
                other => panic!("PROGRAM is {other:?}"),
            }
        }
    };
}

programs!(
    report,
    pricing_summary,
    shipping_priority,
    copy,
    sorted,
    by_note,
    distinct_notes,
    paired,
    by_shop,
    numbered,
    running,
    failing,
    split,
    gated,
    unsteady
);

/// What `main!` would write, if a pipeline could choose its steps as it runs.
fn made(option: &str, plan: fn(u64) -> Table<generated::Row>) -> ExitCode {
    let number = Slot::<u64>::new(option);
    let program = Program {
        call: &|arguments| Ok(vec![Output::of(plan(number.take(arguments)?))]),
        parameters: vec![number.describe()],
        results: &[""],
        name: "generated",
        doc: "",
        version: None,
        add: |left, right| left + right,
    };
    program.main()
}
