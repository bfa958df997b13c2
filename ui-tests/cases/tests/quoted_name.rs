use pipeline_test::prelude::*;

pipeline_test! {
    test "counts things" {
        expect [(x), (1)] succeeds;
    }
}

fn main() {}
