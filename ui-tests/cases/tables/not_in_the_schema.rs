use pipeline_test::prelude::*;

#[derive(Schema)]
struct Visit {
    id: i64,
    host: String,
}

pipeline_test! {
    test example {
        given a: Visit = [(idd), (1)];
        expect a succeeds;
    }
}

fn main() {}
