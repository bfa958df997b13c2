//! Files without a program.

use pt::prelude::*;
use pt::{Cause, Files};

use crate::support::{Folder, SALES};

#[derive(Schema, Debug, PartialEq)]
struct Units {
    units: i64,
}

pipeline! {
    fn doubled(sales: Table<Units>) -> Table<Units> { sales.map(units = |units| units * 2) }
}

#[test]
fn files_go_in_and_out_of_a_function() {
    let folder = Folder::new();
    let files = Files::new(folder.path("*.csv"));
    let table = doubled(files.clone());
    assert_eq!(files.rows_read(), 0);
    table.write(folder.path("out.parquet")).unwrap();
    assert_eq!(files.rows_read(), 3);
    let again = doubled(Files::new(folder.path("out.parquet"))).rows::<Units>().unwrap();
    assert_eq!(again, [8, 4, 20].map(|units| Units { units }));
}

#[test]
fn a_missing_input_or_a_guarded_output_is_an_error() {
    let folder = Folder::new();
    assert_eq!(doubled(Files::new(folder.path("*.tsv"))).batches().unwrap_err().cause(), Cause::Table);
    let error = doubled(doubled(Files::new(folder.path("sales.csv")))).write(folder.path("sales.csv")).unwrap_err();
    assert!(error.message().contains("also an input"), "{error}");
    assert_eq!(folder.read("sales.csv"), SALES);
}

pipeline! {
    /// `shop` is read of the first table, but not of the union.
    fn with_northern(first: { shop: String, units: i64 }, second: { shop: String, units: i64 }) -> Table<Units> {
        flow northern = first.filter(|shop| shop == "north").select(units);
        first.union(second).group_by(units).over(n = count()).semi_join(northern, units).sort_by(units).select(units)
    }
}

#[test]
fn a_union_of_files_may_have_a_side_that_is_read_elsewhere() {
    let folder = Folder::new();
    let sales = || Files::new(folder.path("sales.csv"));
    assert_eq!(with_northern(sales(), sales()).rows::<Units>().unwrap(), [2, 2, 5, 5].map(|units| Units { units }));
}
