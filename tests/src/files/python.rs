//! pyarrow and fastavro read what we write, and we read what they write. `exchange.py` has the same rows.

use std::process::Command;

use pipeline_test::Files;
use pipeline_test::files::Format;
use pipeline_test::prelude::*;

use super::every_type::{Device, Geo, Plain};

#[derive(Schema, Clone, Debug, PartialEq)]
struct Row {
    id: i64,
    all: Option<Plain>,
    text: Option<String>,
}

pipeline! {
    fn same(t: Table<Row>) -> Table<Row> { t }
}

fn rows() -> Vec<Row> {
    let at: Timestamp = "2027-01-31T10:00:00.123456Z".parse().unwrap();
    let all = Plain {
        on: true,
        i8: i8::MIN,
        i16: i16::MIN,
        i32: i32::MIN,
        i64: i64::MIN,
        u8: u8::MAX,
        u16: u16::MAX,
        u32: u32::MAX,
        u64: u64::MAX,
        f32: 1.5,
        f64: -0.1,
        text: "naïve, and longer than a view".into(),
        bytes: vec![0, 255].into(),
        amount: Decimal::new(-1, 18),
        price: Decimal::new(128, 2),
        day: at.date_naive(),
        at,
        exact: at + TimeDelta::nanoseconds(789),
        local: at.naive_utc(),
        wait: TimeDelta::microseconds(-1_500_001),
        device: Device::Desktop,
        geo: Geo { lat: 1.25, name: None },
        tags: vec!["a".into(), String::new()],
        counts: [("a".into(), 1), ("b".into(), 2)].into(),
        seen: [(Device::Phone, vec![at.date_naive()])].into(),
    };
    vec![Row { id: 1, all: Some(all), text: Some("é".into()) }, Row { id: 2, all: None, text: None }]
}

#[test]
#[ignore = "needs `python3` with the packages in .ci/requirements.txt"]
fn pyarrow_and_fastavro_agree() {
    let (ours, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for name in ["t.avro", "t.parquet", "t.arrow"] {
        same(rows()).write(ours.path().join(name)).unwrap();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/src/files/exchange.py");
    assert!(Command::new("python3").arg(script).args([ours.path(), theirs.path()]).status().unwrap().success());
    let paths: Vec<_> = std::fs::read_dir(theirs.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 20);
    for path in paths {
        let read = same(Files::new(&path)).rows::<Row>().map_err(|error| error.to_string());
        match path.file_stem().unwrap().to_str().unwrap() {
            "brotli" => assert!(read.unwrap_err().contains("Brotli and LZO")),
            "too_deep" | "far_too_deep" => assert!(read.unwrap_err().contains("nested more than 32 deep")),
            _ => assert_eq!(read, Ok(rows()), "{path:?}"),
        }
    }
    let row_groups = std::fs::read(theirs.path().join("snappy.parquet")).unwrap();
    assert_eq!(super::rows_of_parts(Format::Parquet, row_groups.into(), &[], 5), Ok(vec![1, 1]));
}
