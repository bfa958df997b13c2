use pipeline_test::prelude::*;

#[derive(Schema)]
struct Row {
    a: i64,
}

pipeline! {
    extern "rows" fn p(t: Table<Row>) -> Table<Row> = |t| t in jobs::session();
}

fn main() {}
