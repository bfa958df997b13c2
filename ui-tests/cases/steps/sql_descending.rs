use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        expect t.sort_by(n desc) succeeds;
    }
}

fn main() {}
