use pipeline_test::prelude::*;

pipeline! {
    fn big(t: { n: i64 }, least: i64) -> { .. } {
        t.filter(|n| n > least)
    }
}

pipeline_test! {
    test example {
        given u = [(id, name), (1, "ann")];
        expect big(u, 1) succeeds;
    }
}

fn main() {}
