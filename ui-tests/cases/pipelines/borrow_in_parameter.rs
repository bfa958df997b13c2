use pipeline_test::prelude::*;

pipeline! {
    fn p(t: { a: i64 }, k: &[&str]) -> { .. } {
        t.filter(|a| k.len() > a as usize)
    }
}

fn main() {}
