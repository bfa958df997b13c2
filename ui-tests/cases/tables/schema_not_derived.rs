use pipeline_test::prelude::*;

struct Plain;

pipeline_test! {
    test example {
        given a: Plain = [(id), (1)];
        expect a succeeds;
    }
}

fn main() {}
