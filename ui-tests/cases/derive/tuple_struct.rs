use pipeline_test::prelude::*;

#[derive(Schema)]
struct A(i64);

fn main() {}
