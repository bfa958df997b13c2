use pipeline_test::prelude::*;

fn main() {
    assert_table!("rows", [(a), (1)]);
}
