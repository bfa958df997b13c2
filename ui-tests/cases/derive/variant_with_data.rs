use pipeline_test::prelude::*;

#[derive(Schema)]
enum A {
    X(i64)
}

fn main() {}
