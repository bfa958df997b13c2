use pipeline_test::prelude::*;

pipeline! {
    extern "arrow" fn p(t: { a: i64 }) -> { a: i64 } = |t| t;
}

fn main() {}
