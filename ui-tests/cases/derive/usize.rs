use pipeline_test::prelude::*;

#[derive(Schema)]
struct A {
    x: usize
}

fn main() {}
