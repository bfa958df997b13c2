use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        let k = 1
        expect t succeeds;
    }
}

fn main() {}
