use pipeline_test::prelude::*;

#[derive(Schema)]
struct Row {
    a: i64,
}

async fn job(rows: Vec<Row>) -> Vec<Row> {
    rows
}

pipeline! {
    extern "rows" fn p(t: Table<Row>) -> Table<Row> = job;
}

fn main() {}
