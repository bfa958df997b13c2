use pipeline_test::prelude::*;

pipeline! {
    extern "rows" fn p(t: { a: i64 }) -> { .. } = jobs::p;
}

fn main() {}
