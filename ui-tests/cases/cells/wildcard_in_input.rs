use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x), (_)];
        expect a succeeds;
    }
}

fn main() {}
