//! Files that are encoded in several runs, and the one rule for names.

use pipeline_test::Files;
use pipeline_test::prelude::*;

use super::written;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Note {
    id: i64,
    text: String,
}

pipeline! {
    fn notes(notes: Table<Note>) -> Table<Note> { notes }
    fn twins(notes: Table<Note>) -> { ID: i64, id: i64, text: String } { notes.map(ID = |id| -id).select(ID, id, text) }
    fn no_exact(notes: Table<Note>) -> { ID: i64, Id: i64, text: String } { twins(notes).rename(Id = id) }
}

fn tables_of(texts: impl Iterator<Item = String>) -> (Vec<Note>, Table<Note>) {
    let rows: Vec<_> = texts.zip(1..).map(|(text, id)| Note { id, text }).collect();
    let batches: Vec<_> = rows.chunks(3).flat_map(|few| notes(few).batches().unwrap()).collect();
    (rows, notes(batches))
}

#[test]
fn the_runs_of_a_file_are_in_order() {
    for name in ["a.csv", "a.json", "a.json.gz", "a.avro", "a.arrow", "a.parquet"] {
        let bytes = if name == "a.parquet" { 1 << 20 } else { 1 << 18 };
        let (rows, table) = tables_of((0..20).map(|row| (row % 10).to_string().repeat(bytes)));
        let (_folder, path) = written(&table, name);
        assert!(notes(Files::new(path)).rows::<Note>().unwrap() == rows, "{name}");
    }
}

#[test]
fn a_row_that_is_too_long_is_counted_through_the_runs() {
    let (_, table) = tables_of((1..=8).map(|row| "x".repeat(if row == 8 { 17 << 20 } else { 1 << 20 })));
    let folder = tempfile::TempDir::new().unwrap();
    let error = table.write(folder.path().join("a.csv")).unwrap_err().to_string();
    assert!(error.contains("row 8 is longer than the limit"), "{error}");
}

#[test]
fn every_format_prefers_the_exact_name_and_refuses_two_others() {
    let rows = [Note { id: 7, text: "a".into() }];
    for name in ["a.csv", "a.jsonl", "a.avro", "a.arrow", "a.parquet"] {
        let (_folder, path) = written(&twins(&rows), name);
        assert_eq!(notes(Files::new(path)).rows::<Note>().unwrap(), rows);
        let (_folder, path) = written(&no_exact(&rows), name);
        let error = notes(Files::new(path)).rows::<Note>().unwrap_err().to_string();
        assert!(error.contains("both `ID` and `Id` could be column `id`"), "{error}");
    }
}
