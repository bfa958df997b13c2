use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }, k: i64) -> { .. } {
        if k > 1 { t } else { t.limit(1) }
    }
}

fn main() {}
