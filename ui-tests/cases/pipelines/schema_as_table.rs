use pipeline_test::prelude::*;

#[derive(Schema)]
struct Visit {
    id: i64,
    host: String,
}

pipeline! {
    fn p(t: Visit) -> Table<Visit> {
        t
    }
}

fn main() {}
