use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = file("data/visits.csv");
        expect t.select(host) == [(host), ("a.org")];
    }
}

fn main() {}
