use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x, x), (1, 2)];
        expect a succeeds;
    }
}

fn main() {}
