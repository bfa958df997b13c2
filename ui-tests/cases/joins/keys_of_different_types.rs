use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        given u = [(id, name), (1, "ann")];
        expect t.join(u, browser == id) succeeds;
    }
}

fn main() {}
