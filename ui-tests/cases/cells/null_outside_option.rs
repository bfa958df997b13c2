use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: i64), (null)];
        expect a succeeds;
    }
}

fn main() {}
