use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [("x", "y"), ("a", 1)];
        expect a succeeds;
    }
}

fn main() {}
