use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: TimeDelta), (5min)];
        expect a succeeds;
    }
}

fn main() {}
