use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: i64), (String::new())];
        expect a succeeds;
    }
}

fn main() {}
