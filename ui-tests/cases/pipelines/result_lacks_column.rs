use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { b: i64 } {
        t
    }
}

fn main() {}
