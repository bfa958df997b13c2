//! What is written reads back exactly.

use std::collections::BTreeMap;
use std::fmt::Debug;

use chrono::{NaiveDateTime, TimeDelta};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::columns::exchange::tests::round_trip::any_table;
use crate::columns::{Date, Timestamp, array_of};
use crate::strategy::value;

const FORMATS: [Format; 4] = [Format::Csv, Format::Tsv, Format::Json, Format::JsonLines];

pub(super) fn written(format: Format, fields: &[Field], batch: &Batch) -> Result<String, String> {
    let mut file = Vec::new();
    let mut sink = files::sink(format, fields, Box::new(&mut file)).map_err(|unfit| unfit.0)?;
    for half in [batch.slice(0, batch.rows / 2), batch.slice(batch.rows / 2, batch.rows.div_ceil(2))] {
        sink.write(&half).unwrap();
    }
    sink.finish().unwrap();
    Ok(String::from_utf8(file).unwrap())
}

fn assert_comes_back(fields: &[Field], batch: &Batch) {
    for format in FORMATS {
        let (file, reading) = (written(format, fields, batch).unwrap(), reading(format, fields));
        let back = reading.in_parts(file.as_bytes(), 3).map(|back| reading.show(&back));
        assert_eq!(back, Ok(reading.show(batch)), "from {file}");
    }
}

fn column_of<V: Value + Debug>(values: impl Strategy<Value = V> + 'static) -> BoxedStrategy<(Field, Batch)> {
    let column =
        |values: Vec<V>| (field::<V>("c"), Batch { rows: values.len(), columns: vec![array_of(values).unwrap()] });
    prop::collection::vec(values, 0..6).prop_map(column).boxed()
}

fn any_column() -> impl Strategy<Value = (Field, Batch)> {
    const AWKWARD: &str = "[ \t\r\n\",;|\\\\\u{a0}\u{feff}\u{0}éN1x]{0,5}";
    prop_oneof![
        column_of(prop::option::of(AWKWARD)),
        column_of(prop::collection::btree_map(AWKWARD, prop::option::of(AWKWARD), 0..3)),
        column_of(AWKWARD.prop_map(bytes::Bytes::from)),
        column_of(prop::num::f32::ANY),
        column_of(prop::num::f64::ANY),
        column_of((-2_000_000..2_000_000).prop_map(|thousandths| f64::from(thousandths) / 1000.0)),
        column_of(value::<i64>()),
        column_of(value::<rust_decimal::Decimal>()),
        column_of((Date::MIN.to_epoch_days()..=Date::MAX.to_epoch_days()).prop_filter_map("", Date::from_epoch_days)),
        column_of(any::<i64>().prop_filter_map("", Timestamp::from_timestamp_micros)),
        column_of(any::<i64>().prop_map(TimeDelta::microseconds)),
        column_of(value::<BTreeMap<NaiveDateTime, Vec<f64>>>()),
        column_of(value::<BTreeMap<Vec<Option<String>>, bool>>()),
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tables_of_any_shape_come_back((fields, batch) in any_table().prop_filter("", |(fields, _)| !fields.is_empty())) {
        assert_comes_back(&fields, &batch);
    }

    #[test]
    fn awkward_values_come_back((field, batch) in any_column()) {
        assert_comes_back(&[field], &batch);
    }
}

#[test]
fn awkward_names_come_back() {
    let batch = Batch { columns: vec![array_of([1_i64]).unwrap(); 2], rows: 1 };
    for names in [["a", "A"], ["a;b", "a"], ["\u{feff}a", " b"], ["a\rb", "\"c\""], ["$", "%"]] {
        assert_comes_back(&names.map(|name| field::<i64>("c").renamed(name)), &batch);
    }
}

#[test]
fn each_format_has_its_usual_look() {
    let fields = [field::<Option<String>>("a"), field::<f64>("b")];
    let columns = vec![array_of([Some(""), None]).unwrap(), array_of([1.0, f64::NAN]).unwrap()];
    let files = FORMATS.map(|format| written(format, &fields, &Batch { columns: columns.clone(), rows: 2 }).unwrap());
    assert_eq!(files[0], "a,b\n\"\",1.0\n,NaN\n");
    assert_eq!(files[1], "a\tb\n\"\"\t1.0\n\tNaN\n");
    assert_eq!(files[2], "[\n{\"a\":\"\",\"b\":1.0},\n{\"a\":null,\"b\":\"NaN\"}\n]\n");
    assert_eq!(files[3], "{\"a\":\"\",\"b\":1.0}\n{\"a\":null,\"b\":\"NaN\"}\n");
}

#[test]
fn what_could_not_be_read_back_is_refused_up_front() {
    let refusal = |fields: &[Field]| written(Format::Csv, fields, &Batch::empty(fields)).unwrap_err();
    assert!(refusal(&[field::<i64>("c").renamed("sep=;")]).contains("`sep=;`"));
    assert!(refusal(&[]).contains("from 1 to 65536 columns"));
    assert!(refusal(&[Field::new("geo", geo()), field::<f64>("c").renamed("geo.lat")]).contains("the name `geo.lat`"));
}
