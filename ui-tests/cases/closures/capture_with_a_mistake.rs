use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        let k = nope();
        expect t.filter(|n| n > k) succeeds;
    }
}

fn main() {}
