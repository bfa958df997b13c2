use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { .. } {
        p(t)
    }
}

fn main() {}
