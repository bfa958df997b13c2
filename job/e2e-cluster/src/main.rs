//! Several programs in one binary, so that they are linked once. `PROGRAM` names the one to run.

use std::process::ExitCode;

use e2e_cluster::pipelines::*;
use e2e_cluster::tpch::{pricing_summary, shipping_priority};
use examples::weblog::report;
use pipeline_test_job::__private::{Output, Program, Slot};

macro_rules! programs {
    ($($name:ident),*) => {
        $(mod $name {
            pipeline_test_job::main!(crate::$name);
        })*

        fn main() -> ExitCode {
            match std::env::var("PROGRAM").as_deref() {
                $(Ok(stringify!($name)) => $name::main(),)*
                Ok("generated") => generated(),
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
fn generated() -> ExitCode {
    let seed = Slot::<u64>::new("seed");
    let program = Program {
        call: &|arguments| Ok(vec![Output::of(e2e_cluster::generated::plan(seed.take(arguments)?).0)]),
        parameters: vec![seed.describe()],
        results: &[""],
        name: "generated",
        doc: "",
        version: None,
        add: |left, right| left + right,
    };
    program.main()
}
