use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(browser, country, n), ("firefox", "us", 1)];
        expect t.group_by(browser country).agg(n = count()) succeeds;
    }
}

fn main() {}
