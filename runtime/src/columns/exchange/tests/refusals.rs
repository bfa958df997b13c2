//! Each refusal, with its message.

use std::collections::BTreeMap;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_buffer::i256;
use arrow_schema::{DataType, Schema};
use chrono::{NaiveDateTime, TimeDelta};
use rust_decimal::Decimal;

use super::*;
use crate::columns::{Date, Timestamp};

#[track_caller]
fn refused_as(ty: &Type, array: impl Array, part: &str) {
    let message = try_import(ty, array).unwrap_err();
    assert!(message.contains(part), "{message}");
}

#[track_caller]
fn refused<V: Value>(array: impl Array, part: &str) {
    refused_as(&V::column_type(), array, part);
}

#[test]
fn every_mismatch_is_reported_with_no_batches() {
    let found =
        ["n", "Totl", "id", "id", "\x1b[2J\n"].map(|name| arrow_schema::Field::new(name, DataType::Int32, true));
    let fields = [field::<i64>("n"), field::<f64>("total"), field::<i32>("id")];
    let message = import(&fields, &Schema::new(found.to_vec()), &[], Extra::Refuse).unwrap_err().0;
    assert_eq!(
        message.lines().collect::<Vec<_>>(),
        [
            "column `n` is Int32, but `i64` is declared; cast it to Int64, or declare the type that it has",
            r"column `total` is missing (found `n`, `Totl`, `id`, `id`, `\u{1b}[2J\n`); did you mean `Totl`?",
            "column `id` appears 2 times; give each its own name",
            "column `Totl` is not declared; drop it, or declare it",
            r"column `\u{1b}[2J\n` is not declared; drop it, or declare it",
        ]
    );
}

#[test]
fn another_type() {
    refused::<i32>(numbers(&[1]), "is Int64, but `i32` is declared");
    refused::<f64>(numbers(&[1]), "is Int64, but `f64` is declared");
    refused::<Decimal>(numbers(&[1]), "is Int64, but `Decimal` is declared");
    refused::<Date>(Int32Array::from(vec![1]), "is Int32, but `Date` is declared");
    refused::<i32>(Date32Array::from(vec![1]), "is Date32, but `i32` is declared");
    refused::<bytes::Bytes>(texts(&["a"]), "is Utf8, but `Bytes` is declared");
    refused::<Timestamp>(TimestampSecondArray::from(vec![1]), "give it a time zone, or declare `NaiveDateTime`");
    refused::<NaiveDateTime>(TimestampSecondArray::from(vec![1]).with_timezone("UTC"), "remove its time zone");
    refused::<i64>(NullArray::new(0), "it holds only nulls, so declare `Option<i64>`");
    refused::<Vec<String>>(list(&[0], numbers(&[])), "column `c[]` is Int64, but `String` is declared");
    refused::<BTreeMap<i64, i64>>(list(&[0], numbers(&[])), "but `BTreeMap<i64, i64>` is declared");
    let map = MapArray::new_from_strings(["a"].into_iter(), &numbers(&[1]), &[0, 1]).unwrap();
    refused::<BTreeMap<String, f64>>(map, "column `c[].value` is Int64, but `f64` is declared");
    let place = structure(&[("lat", numbers(&[1])), ("name", texts(&["a"]))]);
    refused_as(&geo(), place, "`c.Lat` is missing (found `lat`, `name`); did you mean `lat`?\ncolumn `c.lat` is not");
}

#[test]
fn a_batch_that_is_not_as_announced() {
    let fields = [field::<String>("c")];
    let batch = structure(&[("c", numbers(&[1]))]).into();
    let message =
        import(&fields, &crate::columns::exchange::outward::schema(&fields), &[batch], Extra::Refuse).unwrap_err().0;
    assert!(message.starts_with("batch 1 differs from its table's schema: column `c` is Int64"), "{message}");
}

#[test]
fn a_null_is_placed_through_all_batches() {
    let whole = RecordBatch::from(structure(&[("c", masked(numbers(&[1, 2, 3]), &[true, true, false]))]));
    let batches = [whole.slice(0, 1), whole.slice(1, 2)];
    assert_eq!(
        import(&[field::<i64>("c")], &whole.schema(), &batches, Extra::Refuse).unwrap_err().0,
        "column `c`, row 3: it is null, but `i64` is declared; declare `Option<i64>` to allow it"
    );
}

#[test]
fn a_null_at_any_depth() {
    let values = masked(numbers(&[1, 2]), &[true, false]);
    let keyed = |keys: Vec<Option<i8>>| DictionaryArray::<Int8Type>::new(keys.into(), values.clone());
    refused::<i64>(keyed(vec![Some(0), Some(0), Some(1)]), "`c`, row 3: it is null");
    refused::<i64>(keyed(vec![Some(0), None]), "`c`, row 2: it is null");
    refused::<Vec<i64>>(list(&[0, 0, 2], values.clone()), "`c[]`, row 3: it is null");
    refused::<Vec<i64>>(list(&[1], Arc::new(NullArray::new(1))), "`c[]`, row 1: it is null");
    let places = structure(&[("Lat", values), ("name", texts(&["a", "b"]))]);
    refused_as(&geo().optional(), masked(places, &[false, true]), "`c.Lat`, row 2: it is null");
    let no_entry = masked(entries(numbers(&[1]), numbers(&[1])), &[false]);
    refused::<BTreeMap<i64, i64>>(list(&[1], no_entry), "`c[]`, row 1: a map's entry cannot be null");
}

#[test]
fn a_repeated_key() {
    let maps = list(&[1, 3], entries(texts(&["a", "a", "b", "a"]), numbers(&[1, 2, 3, 4])));
    refused::<BTreeMap<String, i64>>(maps, r#"column `c`, row 2: the map has the key "a" more than once"#);
}

#[test]
fn an_unknown_variant() {
    let message = r#"column `c`, row 2: "Phone" is no variant of `Device`, which has `phone`, `laptop`"#;
    refused_as(&device(), texts(&["phone", "Phone"]), message);
}

#[test]
fn a_decimal_that_does_not_fit() {
    let narrow = field::<Decimal>("").decimal(4, 2).ty;
    let decimal = |digits, scale| Decimal128Array::from(vec![digits]).with_precision_and_scale(4, scale).unwrap();
    refused_as(&narrow, decimal(1005, 3), "row 1: 1.005 has more than the column's 2 decimal places");
    refused_as(&narrow, decimal(10_000, 2), "row 1: overflow: 100.00 does not fit in decimal(4, 2)");
    refused_as(&narrow, decimal(1, -100), "row 1: 1e100 does not fit");
    let tiny = Decimal256Array::from(vec![i256::ONE]).with_precision_and_scale(76, 60).unwrap();
    refused_as(&narrow, tiny, "row 1: 1e-60 does not fit");
}

#[test]
fn a_time_that_does_not_fit() {
    let finer = r#"row 1: "1970-01-01 00:00:00.000000001": the time is finer than a microsecond"#;
    refused::<NaiveDateTime>(TimestampNanosecondArray::from(vec![1]), finer);
    let far = "row 1: 9223372036854.775807 seconds from 1970 is outside the range of `NaiveDateTime`";
    refused::<NaiveDateTime>(TimestampMicrosecondArray::from(vec![i64::MAX]), far);
    let late = TimestampSecondArray::from(vec![253_402_300_799]).with_timezone("UTC");
    refused_as(&field::<Timestamp>("").nanos().ty, late, r#""9999-12-31T23:59:59Z": overflow: a column of nano"#);
    refused::<TimeDelta>(DurationSecondArray::from(vec![i64::MAX]), "seconds is too long for the column");
    refused::<Date>(Date64Array::from(vec![1000]), r#"row 1: "1970-01-01 00:00:01" is no whole day"#);
    refused::<Date>(Date32Array::from(vec![0, i32::MAX]), "row 2: 2147483647 days from 1970 is outside the range");
}
