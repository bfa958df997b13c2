use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x), (null)];
        expect a succeeds;
    }
}

fn main() {}
