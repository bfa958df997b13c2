use pipeline_test::prelude::*;

#[derive(Schema)]
struct Event {
    #[schema(id = 1)]
    at: Timestamp,
    #[schema(id = 1)]
    user: String,
}

fn main() {}
