//! Several programs in one binary, so that they are linked once. `PROGRAM` names the one to run.

mod pipelines;

macro_rules! programs {
    ($($name:ident),*) => {
        $(mod $name {
            pipeline_test_job::main!(crate::pipelines::$name);
        })*

        fn main() -> std::process::ExitCode {
            match std::env::var("PROGRAM").as_deref() {
                $(Ok(stringify!($name)) => $name::main(),)*
                other => panic!("PROGRAM is {other:?}"),
            }
        }
    };
}

programs!(copy, per_minute, with_late, totals, unclocked, priced, credited, every, waits, passed);
