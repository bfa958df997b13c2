use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = any(x: i64).uniq(x);
        expect a succeeds;
    }
}

fn main() {}
