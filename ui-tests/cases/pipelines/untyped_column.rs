use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a }) -> { .. } {
        t
    }
}

fn main() {}
