use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x String), ("a")];
        expect a succeeds;
    }
}

fn main() {}
