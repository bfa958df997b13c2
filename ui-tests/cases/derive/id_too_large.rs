use pipeline_test::prelude::*;

#[derive(Schema)]
struct Event {
    #[schema(id = 40000)]
    at: Timestamp,
}

fn main() {}
