use pipeline_test::prelude::*;

#[derive(Schema)]
struct A {
    #[schema(name = "a")] x: i64
}

fn main() {}
