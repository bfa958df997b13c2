use pipeline_test::prelude::*;

pipeline! {
    fn big(t: { n: i64 }, least: i64) -> { .. } {
        t.filter(|n| n > least)
    }
}

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        expect big(t, least = 1) succeeds;
    }
}

fn main() {}
