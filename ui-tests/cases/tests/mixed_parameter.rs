use pipeline_test::prelude::*;

pipeline_test! {
    test a(d in [1, "a"]) {
        expect [(x), (1)].filter(|x| x > d) succeeds;
    }
}

fn main() {}
