use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = any(x: i64 in ["a"]);
        expect a succeeds;
    }
}

fn main() {}
