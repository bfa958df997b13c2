use pipeline_test::prelude::*;

struct Plain;

#[derive(Schema)]
struct A {
    x: Plain
}

fn main() {}
