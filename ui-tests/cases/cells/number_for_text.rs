use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: String), (1)];
        expect a succeeds;
    }
}

fn main() {}
