//! Files that are cut short, or past a limit.

use super::super::{MOST_CELLS, MOST_NESTING, MOST_RECORD_BYTES};
use super::*;

fn pairs(format: Format) -> Reading {
    reading(format, &[field::<String>("a"), field::<i64>("b")])
}

#[test]
fn a_cut_csv_file_is_an_error() {
    pairs(Format::Csv).refuses(b"b,a\n1,\xc3\xa9\xc3", "line 2: the text is not valid UTF-8");
    pairs(Format::Csv).refuses("a,b\nx,1\n\"y\nz", "line 3: a quote opens and never closes");
    pairs(Format::Csv).refuses("a,b\nx,1\ny", "line 3: the row has 1 cell, but the header has 2; the file may be cut");
}

#[test]
fn json_or_gzip_cut_anywhere_is_an_error() {
    let array = br#"[{"a":"x\"","b":1}, {"a":"y","b":2}]"#.to_vec();
    for (format, file) in [(Format::Json, array), (Format::Csv, gzipped("a,b\n\"x\"\"\",1\ny,2\n"))] {
        pairs(format).gives(&file, r#""x\"", 1 | "y", 2"#);
        (0..file.len()).for_each(|length| pairs(format).refuses(&file[..length], ""));
    }
    pairs(Format::JsonLines).refuses("{\"a\":\"x\",\"b\":1}\n{\"a\":\"y\",\"b\":2", "line 2: the object never closes");
}

#[test]
fn every_member_of_a_gzip_file_is_read() {
    pairs(Format::Csv).gives([gzipped("a,b\nx,1\n"), gzipped("y,2\n")].concat(), r#""x", 1 | "y", 2"#);
}

#[test]
fn limits_are_kept() {
    let nested = |depth| format!("{{\"a\":\"x\",\"b\":1,\"c\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
    pairs(Format::Json).gives(nested(MOST_NESTING - 1), r#""x", 1"#);
    pairs(Format::Json).refuses(nested(MOST_NESTING), "nested deeper than the limit of 128");
    pairs(Format::Csv).refuses(format!("a,b\n{}", ",".repeat(MOST_CELLS)), "line 2: the row has more than the limit");
    let long = |length| pairs(Format::Csv).in_parts(format!("a,b\n\"{}\",1\n", "x".repeat(length)).as_bytes(), 1);
    assert_eq!(long(MOST_RECORD_BYTES - 4).unwrap().rows, 1);
    assert!(long(MOST_RECORD_BYTES - 3).unwrap_err().contains("line 2: the record is longer than the limit of 16 MiB"));
}

#[test]
fn a_value_in_a_message_cannot_drive_a_terminal() {
    pairs(Format::Csv).refuses("a,b\nx,\u{1b}[2J\n", r"`\u{1b}[2J`");
}
