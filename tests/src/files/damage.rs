//! A file that is cut short or damaged gives an error, and neither a panic nor a shorter table.

use pipeline_test::__private::{Field, Value};
use pipeline_test::files::Format;
use pipeline_test::prelude::*;

use super::written;

#[derive(Schema)]
struct Row {
    id: i64,
    tags: Option<Vec<String>>,
}

pipeline! {
    fn same(t: Table<Row>) -> Table<Row> { t }
}

fn file(name: &str, rows: i64, tag: &str) -> Bytes {
    let rows: Vec<_> = (0..rows).map(|id| Row { id, tags: (id % 3 > 0).then(|| vec![format!("{tag}{id}")]) }).collect();
    let (_folder, path) = written(&same(rows), name);
    std::fs::read(path).unwrap().into()
}

/// How many rows each part has, with `id` read as an `Id`.
fn read<Id: Value>(format: Format, bytes: Bytes, parts: usize) -> Result<Vec<usize>, String> {
    let fields = [Field::new("id", Id::column_type()), Field::new("tags", Option::<Vec<String>>::column_type())];
    super::rows_of_parts(format, bytes, &fields, parts)
}

fn small_files() -> [(Format, Bytes); 4] {
    let ipc = file("t.arrow", 9, "tag");
    // A file is a stream between padded magic bytes and a footer.
    let start = ipc.iter().position(|&byte| byte == 0xff).unwrap();
    let end = ipc.windows(8).rposition(|mark| mark == [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0]).unwrap() + 8;
    [
        (Format::Avro, file("t.avro", 9, "tag")),
        (Format::Parquet, file("t.parquet", 9, "tag")),
        (Format::Ipc, ipc.slice(start..end)),
        (Format::Ipc, ipc),
    ]
}

#[test]
fn a_cut_at_any_offset_is_an_error() {
    for (format, bytes) in small_files() {
        for parts in [1, 2] {
            assert_eq!(read::<i64>(format, bytes.clone(), parts), Ok(vec![9]));
            let cuts = (0..bytes.len()).filter(|&end| read::<i64>(format, bytes.slice(..end), parts).is_ok());
            // Avro has no end mark, so a file that stops right after a marker is a whole file.
            let is_whole = |end: usize| format == Format::Avro && bytes[..end].ends_with(&bytes[bytes.len() - 16..]);
            assert_eq!(cuts.filter(|&end| !is_whole(end)).collect::<Vec<_>>(), [0; 0], "{format}");
        }
    }
}

#[test]
fn a_changed_byte_never_changes_the_number_of_rows() {
    for (format, bytes) in small_files() {
        for (offset, flip) in (0..bytes.len()).flat_map(|offset| [(offset, 0x02), (offset, 0x7f), (offset, 0xff)]) {
            let mut changed = bytes.to_vec();
            changed[offset] ^= flip;
            let outcome = read::<i64>(format, changed.into(), 1);
            assert!(outcome.is_err() || outcome == Ok(vec![9]), "{format}, byte {offset}: {outcome:?}");
        }
    }
}

#[test]
fn parts_share_the_rows_and_count_them_from_the_start() {
    for (format, name) in [(Format::Avro, "t.avro"), (Format::Ipc, "t.arrow")] {
        let bytes = file(name, 33_000, &"x".repeat(100));
        let rows = read::<i64>(format, bytes.clone(), 2).unwrap();
        assert_eq!((rows.len(), rows.iter().sum()), (2, 33_000), "{format}");
        let error = read::<i16>(format, bytes, 2).unwrap_err();
        assert!(error.contains("row 32769: 32768 does not fit"), "{error}");
    }
}

/// An Avro file with no rows, whose one column has the type `ty`.
fn avro_header(ty: &str) -> Bytes {
    let schema = format!(r#"{{"type":"record","name":"Row","fields":[{{"name":"id","type":{ty}}}]}}"#);
    let length = [(schema.len() << 1) as u8 | 0x80, (schema.len() >> 6) as u8];
    [b"Obj\x01\x02\x16avro.schema", &length[..], schema.as_bytes(), &[0; 17]].concat().into()
}

#[test]
fn nesting_has_a_limit() {
    let refusal = |ty: &str| read::<i64>(Format::Avro, avro_header(ty), 1).unwrap_err();
    let lists = |depth| format!(r#"{}"long"{}"#, r#"{"type":"array","items":"#.repeat(depth), "}".repeat(depth));
    assert!(refusal(&lists(32)).contains("is List("));
    assert!(refusal(&lists(33)).contains("nested more than 32 deep"));
    assert!(refusal(r#"["null","Row"]"#).contains("`Row` contains itself"));
}
