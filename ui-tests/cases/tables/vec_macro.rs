use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = vec![(x), (1)];
        expect a succeeds;
    }
}

fn main() {}
