use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given a = [(x: Date), (2027-01-31)];
        expect a succeeds;
    }
}

fn main() {}
