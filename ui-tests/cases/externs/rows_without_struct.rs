use pipeline_test::prelude::*;

pipeline! {
    extern "rows" fn p(t: { a: i64 }) -> { a: i64 } = |t| t;
}

fn main() {}
