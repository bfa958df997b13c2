use pipeline_test::prelude::*;

#[derive(Schema)]
struct Row {
    a: i64,
}

pipeline! {
    extern "rows" fn p(t: Table<Row>) -> Table<Row>;
}

fn main() {}
