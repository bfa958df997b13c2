use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        let a = [(x), (1)];
        expect a succeeds;
    }
}

fn main() {}
