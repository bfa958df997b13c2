use pipeline_test::prelude::*;

#[derive(Schema)]
struct Visit {
    id: i64,
    host: String,
}

pipeline_test! {
    test example {
        given a: Visit = any(idd in 1..3);
        expect a succeeds;
    }
}

fn main() {}
