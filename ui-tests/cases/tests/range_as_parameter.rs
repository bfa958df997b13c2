use pipeline_test::prelude::*;

pipeline_test! {
    test a(d in 1..3) {
        expect [(x), (1)].filter(|x| x > d) succeeds;
    }
}

fn main() {}
