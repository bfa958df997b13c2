use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { a: i64 } {
        t.map(b = |a| a)
    }
}

fn main() {}
