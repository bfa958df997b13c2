use pipeline_test::prelude::*;

pipeline! {
    extern "arow" fn p(t: { a: i64 }) -> { a: i64 } = jobs::p;
}

fn main() {}
