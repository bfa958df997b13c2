use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }) -> { .. } {
        t.map(a = |a| a.to_string())
    }
}

fn main() {}
