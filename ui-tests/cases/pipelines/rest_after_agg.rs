use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { n: i64, .. } {
        t.agg(n = count())
    }
}

fn main() {}
