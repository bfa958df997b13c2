use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }, k: i64) -> { .. } {
        t.filter(|a, k| a > k)
    }
}

fn main() {}
