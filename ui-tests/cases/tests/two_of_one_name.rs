use pipeline_test::prelude::*;

pipeline_test! {
    test a {
        expect [(x), (1)] succeeds;
    }
    test a {
        expect [(x), (1)] succeeds;
    }
}

fn main() {}
