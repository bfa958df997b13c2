use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        expect t.filter(|n| n > 1)? succeeds;
    }
}

fn main() {}
