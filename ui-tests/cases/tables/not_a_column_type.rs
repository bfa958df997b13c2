use pipeline_test::prelude::*;

struct Plain;

pipeline_test! {
    test example {
        given a = [(x: Plain), (Plain), (Plain)];
        expect a succeeds;
    }
}

fn main() {}
