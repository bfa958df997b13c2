//! Delta tables as inputs and outputs of jobs that are no streams.

use pipeline_test::prelude::*;
use pipeline_test_job::Delta;

use crate::support::{Folder, Id};

fn sorted(csv: &str) -> Vec<&str> {
    let mut lines: Vec<_> = csv.lines().collect();
    lines[1..].sort_unstable();
    lines
}

fn pythons_table() -> Folder {
    let folder = Folder::new();
    folder.run("python3 $DATA/peer.py write_table theirs");
    folder
}

#[test]
fn a_job_reads_the_latest_version_with_its_partitions() {
    let folder = pythons_table();
    assert_eq!(sorted(&folder.run("job passed run --events delta://theirs")), ["id,shop", "1,a/b", "3,", "5,c"]);
    assert_eq!(sorted(&folder.run("job passed run --events delta://theirs --only-declared")), ["id", "1", "3", "5"]);
    folder.fails("job totals run --events delta://theirs", 1, &["theirs", "column `user` is missing"]);
    folder.fails("job copy run --events theirs", 1, &["delta://PATH"]);
    folder.fails("job copy run --events delta://absent", 1, &["absent: there is no Delta table"]);
    folder.fails("job copy run --events delta://theirs --output delta://./theirs", 1, &["also an input"]);
}

#[test]
fn a_job_replaces_a_table_whole_or_not_at_all() {
    let folder = Folder::new().with("a.csv", "id\n1\n2\n").with("b.csv", "id\n3\n").with("bad.csv", "id\n4\n13\n");
    let write = |file: &str| format!("job copy run --events {file} --output 'delta://a täble [#?]'");
    folder.fails(&write("bad.csv"), 1, &["unlucky"]);
    assert!(Delta::new(folder.path("a täble [#?]")).rows::<Id>().is_err());
    folder.run(&write("a.csv"));
    folder.fails(&write("bad.csv"), 1, &["unlucky"]);
    assert_eq!(folder.ids("a täble [#?]"), [1, 2]);
    folder.run(&write("b.csv"));
    assert_eq!(folder.ids("a täble [#?]"), [3]);

    folder.fails(
        "job totals run --events <(echo user) --output 'delta://a täble [#?]'",
        1,
        &["only the table's: id: long"],
    );
    folder.fails("job copy run --events a.csv --output delta://a%20b", 1, &["cannot have `%`"]);
    assert!(!folder.path("a%20b").exists());
    folder.fails("job copy run --events a.csv --output delta://.", 1, &["holds other files"]);
}

#[test]
fn a_job_keeps_the_partitions_of_a_table() {
    let folder = pythons_table().with("new.csv", "shop,id\nx y/z,8\n,9\n");
    folder.run("job passed run --events new.csv --output delta://theirs");
    assert_eq!(sorted(&folder.run("job passed run --events delta://theirs")), ["id,shop", "8,x y/z", "9,"]);
}

#[test]
fn deletion_vectors_and_column_mapping_are_read() {
    let folder = Folder::new();
    folder.run("python3 $DATA/peer.py write_tables_with_features");
    assert_eq!(sorted(&folder.run("job copy run --events delta://vectors")), ["id", "1", "3"]);
    assert_eq!(sorted(&folder.run("job copy run --events delta://mapping")), ["id", "1", "2", "3"]);
}

#[test]
fn a_table_with_rules_is_refused_before_a_row_is_written() {
    let folder = Folder::new().with("a.csv", "id\n-1\n");
    folder.run("python3 $DATA/peer.py write_tables_with_features");
    for (table, part) in
        [("invariant", "has an invariant"), ("constraint", "Constraints"), ("mapping", "mapping is not")]
    {
        let before = folder.names(table);
        folder.fails(&format!("job copy run --events a.csv --output delta://{table}"), 1, &[part]);
        assert_eq!(folder.names(table), before);
    }
}

#[test]
fn a_filtered_read_finds_nan() {
    let folder = Folder::new();
    folder.run("python3 $DATA/peer.py write_nan theirs.parquet");
    folder.run("job passed run --events theirs.parquet --output delta://ours");
    folder.run("python3 $DATA/peer.py check_nan ours");
}

pipeline_test! {
    test a_table_is_an_input_of_a_test {
        let folder = pythons_table();
        given ids: Id = rows(Delta::new(folder.path("theirs")).rows().unwrap());
        expect ids == [(id), (1), (3), (5)];
    }
}
