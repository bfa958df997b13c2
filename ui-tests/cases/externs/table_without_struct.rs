use pipeline_test::prelude::*;

fn main() {
    let _ = table!("rows", [(a), (1)]);
}
