use pipeline_test::prelude::*;

#[derive(Schema)]
struct A {
    #[schema(decimal(12, 2))] x: i64
}

fn main() {}
