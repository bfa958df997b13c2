use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [];
        expect a succeeds;
    }
}

fn main() {}
