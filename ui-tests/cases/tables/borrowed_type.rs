use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: &str), ("a"), ("b")];
        expect a succeeds;
    }
}

fn main() {}
