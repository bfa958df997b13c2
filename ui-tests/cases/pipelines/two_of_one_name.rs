use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { .. } {
        t
    }
    fn p(t: { a: i64 }) -> { .. } {
        t
    }
}

fn main() {}
