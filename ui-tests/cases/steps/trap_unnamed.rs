use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        expect t.assert(|n| n > 1, "x").trap() succeeds;
    }
}

fn main() {}
