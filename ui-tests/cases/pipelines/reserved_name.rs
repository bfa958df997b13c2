use pipeline_test::prelude::*;

pipeline! {
    fn format(t: { a: i64 }) -> { .. } {
        t
    }
}

fn main() {}
