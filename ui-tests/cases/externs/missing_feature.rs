use pipeline_test::prelude::*;

pipeline! {
    extern "command" fn p(t: { a: i64 }) -> { a: i64 } = ["cp", t, output];
}

fn main() {}
