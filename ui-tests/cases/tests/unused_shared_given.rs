use pipeline_test::prelude::*;

pipeline_test! {
    given t = [(x), (1)];
    test a {
        expect [(x), (1)] succeeds;
    }
}

fn main() {}
