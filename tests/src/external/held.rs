//! `table!` and `assert_table!`.

use arrow_array::RecordBatch;
use pipeline_test::prelude::*;

use super::fails_saying;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Order {
    id: i32,
    day: Date,
    total: Option<f64>,
}

fn batch() -> RecordBatch {
    table!("arrow", Order = [(id, total), (1, 9.5), (2, null)] with (day = "2027-01-31"))
}

fn rows() -> Vec<Order> {
    table!("rows", Order = [(id, total), (1, 9.5), (2, null)] with (day = "2027-01-31"))
}

#[test]
fn a_table_has_its_written_cells() {
    assert_eq!(rows()[1], Order { id: 2, day: Date::from_ymd_opt(2027, 1, 31).unwrap(), total: None });
    assert_eq!(table!("rows", Order = []), []);
    let name = String::from("a");
    let names = table!("arrow", [(name), (name), (name)]);
    assert_table!("arrow", names, [(name), (name), (name)]);
    assert_table!("arrow", names, [(name), ("a"), ("a")],);
}

#[test]
fn right_tables_pass() {
    let id = 2;
    assert_table!("arrow", batch(), [(day, id, total), ("2027-01-31", 2, null), (_, 1, 9.5)]);
    assert_table!("arrow", &batch(), [(id: i32, total, ..), (1, 9.51), (id, _)] in order within 0.1);
    assert_table!("arrow", vec![batch(), batch()], Order = [(id, ..), (1), (1), (id), (id)]);
    assert_table!("arrow", batch().slice(0, 0), []);
    assert_table!("rows", rows(), [(id, total), (id, null), (1, 9.5)] with (day = "2027-01-31"));
    assert_table!("rows", &rows()[..1], Order = [(total, ..), (9.4)] within (total: 0.2));
    assert_table!("rows", rows()[..0], []);
}

#[test]
fn wrong_rows_fail() {
    fails_saying(|| assert_table!("arrow", batch(), [(id, ..), (1), (3)]), &["held.rs:", "3"]);
    fails_saying(|| assert_table!("arrow", batch(), [(id, ..), (1), (2), (2)]), &["missing"]);
    fails_saying(|| assert_table!("arrow", batch(), [(id, ..), (1), (null)]), &["null"]);
    fails_saying(|| assert_table!("arrow", batch(), [(id, ..), (2), (1)] in order), &["order"]);
    fails_saying(|| assert_table!("arrow", batch(), [(total, ..), (9.4), (null)] within 0.01), &["9.4"]);
    fails_saying(|| assert_table!("arrow", batch(), []), &["9.5"]);
    fails_saying(|| assert_table!("rows", rows(), [(id, ..), (2), (1)] in order), &["order"]);
    fails_saying(|| assert_table!("rows", rows(), []), &["9.5"]);
}

#[test]
fn wrong_columns_fail() {
    fails_saying(|| assert_table!("arrow", batch(), [(id), (1), (2)]), &["`day`"]);
    fails_saying(|| assert_table!("rows", rows(), [(id), (1), (2)]), &["leaves out column `day`"]);
    fails_saying(|| assert_table!("arrow", batch(), [(key, ..), (1), (2)]), &["no column `key`"]);
    fails_saying(|| assert_table!("arrow", batch(), [(id: i64, ..), (1), (2)]), &["`id`", "i64"]);
    fails_saying(|| assert_table!("arrow", batch(), [(total: f64, ..), (9.5), (_)]), &["`total`, row 2"]);
    fails_saying(|| assert_table!("arrow", batch(), [(id, ..), ("1"), ("2")]), &["is text, but the column holds i32"]);
    fails_saying(|| assert_table!("arrow", batch(), [(id, ..), (1.0), (2.0)]), &["is a fraction"]);
    fails_saying(|| assert_table!("arrow", Vec::<RecordBatch>::new(), [(id), (1)]), &["no batch"]);
}
