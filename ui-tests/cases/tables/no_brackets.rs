use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        expect t == (browser, country, n), ("a", "b", 1);
    }
}

fn main() {}
