use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x, y), (1, 2, 3), (1, 2)];
        expect a succeeds;
    }
}

fn main() {}
