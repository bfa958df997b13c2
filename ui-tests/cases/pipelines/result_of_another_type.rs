use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { a: String } {
        t
    }
}

fn main() {}
