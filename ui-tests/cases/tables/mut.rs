use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given mut a = [(x), (1)];
        expect a succeeds;
    }
}

fn main() {}
