use pipeline_test::prelude::*;

#[derive(Schema)]
struct A<'a> {
    x: &'a str
}

fn main() {}
