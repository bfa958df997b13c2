use pipeline_test::prelude::*;

pipeline! {
    test a {
        expect t succeeds;
    }
}

fn main() {}
