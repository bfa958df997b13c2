//! Files that other projects publish, with their answers. `FORMATS_DIR` is the folder that has them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::*;

fn public(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("FORMATS_DIR").expect("FORMATS_DIR names the folder of public files")).join(path)
}

#[test]
#[ignore = "needs FORMATS_DIR"]
fn csv_spectrum() {
    let files: Vec<_> = fs::read_dir(public("csv-spectrum/csvs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), 11);
    for path in files {
        let answer =
            fs::read(public("csv-spectrum/json").join(path.with_extension("json").file_name().unwrap())).unwrap();
        let rows: Vec<BTreeMap<String, String>> = serde_json::from_slice(&answer).unwrap();
        let fields: Vec<_> = rows[0].keys().map(|name| field::<Option<String>>(name)).collect();
        let row = |row: &BTreeMap<_, _>| row.values().map(|cell| format!("{cell:?}")).collect::<Vec<_>>().join(", ");
        let expected = rows.iter().map(row).collect::<Vec<_>>().join(" | ");
        csv(&fields).gives(fs::read(path).unwrap(), &expected);
        reading(Format::Json, &fields).gives(answer, &expected);
    }
}

#[test]
#[ignore = "needs FORMATS_DIR"]
fn weather() {
    let file = fs::read(public("avro/weather.json")).unwrap();
    let weather = reading(Format::Json, &[field::<String>("station"), field::<i64>("time"), field::<i32>("temp")]);
    assert!(weather.outcome(&file).unwrap().starts_with(r#""011990-99999", -619524000000, 0 | "#));
    reading(Format::Json, &weather.fields[2..]).gives(file, "0 | 22 | -11 | 111 | 78");
}
