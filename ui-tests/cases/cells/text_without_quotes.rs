use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: String), (firefox)];
        expect a succeeds;
    }
}

fn main() {}
