use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: Option<i64>), (NULL)];
        expect a succeeds;
    }
}

fn main() {}
