//! Each encoding that is the same type.

use std::collections::BTreeMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int16Type, Int32Type, Int64Type};
use arrow_array::*;
use arrow_buffer::i256;
use bytes::Bytes;
use chrono::{NaiveDateTime, TimeDelta};
use rust_decimal::Decimal;

use super::*;
use crate::columns::{Date, Timestamp};

fn read_as(ty: &Type, array: impl Array) -> String {
    cells(&try_import(ty, array).unwrap(), ty)
}

fn read<V: Value>(array: impl Array) -> String {
    read_as(&V::column_type(), array)
}

#[test]
fn text_and_bytes() {
    assert_eq!(read::<String>(texts(&["a"])), r#""a""#);
    assert_eq!(read::<String>(LargeStringArray::from(vec!["a"])), r#""a""#);
    assert_eq!(read::<String>(StringViewArray::from(vec!["a"])), r#""a""#);
    let bytes = || vec![&b"ab"[..]];
    assert_eq!(read::<Bytes>(BinaryArray::from(bytes())), r#"b"ab""#);
    assert_eq!(read::<Bytes>(LargeBinaryArray::from(bytes())), r#"b"ab""#);
    assert_eq!(read::<Bytes>(BinaryViewArray::from(bytes())), r#"b"ab""#);
    assert_eq!(read::<Bytes>(FixedSizeBinaryArray::try_from_iter(bytes().into_iter()).unwrap()), r#"b"ab""#);
}

#[test]
fn a_slice_of_over_four_gibibytes() {
    // Zeroed memory that is never touched takes no room.
    let bytes = LargeBinaryArray::new(OffsetBuffer::from_lengths([1]), vec![0_u8; 1 << 32].into(), None);
    assert_eq!(read::<Bytes>(bytes), r#"b"\x00""#);
}

#[test]
fn numbers_times_and_text_are_not_copied() {
    let address = |array: &dyn Array, buffer: usize| array.to_data().buffers()[buffer].as_ptr();
    let cases: [(Type, ArrayRef, usize); 5] = [
        (i64::column_type(), numbers(&[1]), 0),
        (Date::column_type(), Arc::new(Date32Array::from(vec![1])), 0),
        (NaiveDateTime::column_type(), Arc::new(TimestampMicrosecondArray::from(vec![1])), 0),
        (field::<Decimal>("").decimal(12, 10).ty, Arc::new(Decimal128Array::from(vec![1])), 0),
        (String::column_type(), texts(&["longer than a view holds"]), 1),
    ];
    for (ty, array, buffer) in cases {
        assert_eq!(address(&try_import(&ty, &array).unwrap(), buffer), address(&array, buffer), "{ty}");
    }
}

#[test]
fn dictionaries() {
    let keyed = |keys: &[Option<i8>], values| DictionaryArray::<Int8Type>::new(keys.to_vec().into(), values);
    let names = texts(&["phone", "unused", "laptop"]);
    let dense = keyed(&[Some(2), None, Some(0), Some(2)], names.clone());
    assert_eq!(read_as(&device().optional(), dense), "Device::Laptop, null, Device::Phone, Device::Laptop");
    assert_eq!(read_as(&device(), keyed(&[Some(2), Some(0)], names)), "Device::Laptop, Device::Phone");
    assert_eq!(read::<Option<String>>(keyed(&[None], texts(&[]))), "null");
    let with_null = masked(numbers(&[7, 8]), &[true, false]);
    assert_eq!(read::<Option<i64>>(keyed(&[Some(1), Some(0)], with_null)), "null, 7");
    let lists = Arc::new(list(&[1, 2], numbers(&[1, 2, 3])));
    assert_eq!(read::<Option<Vec<i64>>>(keyed(&[Some(1), None, Some(0)], lists)), "[2, 3], null, [1]");
}

#[test]
fn runs() {
    let values = numbers(&[7, 8, 9]);
    let runs = RunArray::<Int32Type>::try_new(&vec![2, 3, 6].into(), &values).unwrap();
    assert_eq!(read::<i64>(runs.slice(1, 3)), "7, 8, 9");
    assert_eq!(read::<i64>(runs.slice(3, 2)), "9, 9");
    assert_eq!(read::<i64>(runs.slice(6, 0)), "");
    assert_eq!(read::<i64>(RunArray::<Int16Type>::try_new(&vec![1, 2, 4].into(), &values).unwrap()), "7, 8, 9, 9");
    let with_null = masked(values, &[true, false, true]);
    let runs = RunArray::<Int64Type>::try_new(&vec![1, 3, 4].into(), &with_null).unwrap();
    assert_eq!(read::<Option<i64>>(runs), "7, null, null, 9");
}

#[test]
fn list_layouts() {
    let values = numbers(&[1, 2, 3, 4]);
    assert_eq!(read::<Vec<i64>>(list(&[1, 0, 3], values.clone()).slice(1, 2)), "[], [2, 3, 4]");
    let large = LargeListArray::new(item(&values), OffsetBuffer::from_lengths([3, 1]), values.clone(), None);
    assert_eq!(read::<Vec<i64>>(large), "[1, 2, 3], [4]");
    assert_eq!(read::<Vec<i64>>(FixedSizeListArray::new(item(&values), 2, values.clone(), None).slice(1, 1)), "[3, 4]");
    let views = ListViewArray::new(item(&values), vec![2, 0].into(), vec![2, 3].into(), values.clone(), None);
    assert_eq!(read::<Vec<i64>>(views), "[3, 4], [1, 2, 3]");
    let views = LargeListViewArray::new(item(&values), vec![3, 0].into(), vec![1, 1].into(), values, None);
    assert_eq!(read::<Vec<i64>>(views), "[4], [1]");
}

#[test]
fn map_entries_are_sorted_as_a_btreemap_sorts_them() {
    let map = MapArray::new_from_strings(["b", "a", "b"].into_iter(), &numbers(&[1, 2, 3]), &[0, 2, 3]).unwrap();
    assert_eq!(read::<BTreeMap<String, i64>>(map), r#"{"a": 2, "b": 1}, {"b": 3}"#);
    let one_map = |keys: ArrayRef| list(&[keys.len()], entries(keys.clone(), numbers(&[0, 1, 2][..keys.len()])));
    let keys = masked(numbers(&[1, 9, -1]), &[true, false, true]);
    assert_eq!(read::<BTreeMap<Option<i64>, i64>>(one_map(keys)), "{null: 1, -1: 2, 1: 0}");
    let keys = Arc::new(list(&[1, 2, 1], numbers(&[2, 1, 5, 1])));
    assert_eq!(read::<BTreeMap<Vec<i64>, i64>>(one_map(keys)), "{[1]: 2, [1, 5]: 1, [2]: 0}");
    let by_device = Type::map(device(), i64::column_type());
    assert_eq!(read_as(&by_device, one_map(texts(&["laptop", "phone"]))), "{Device::Phone: 1, Device::Laptop: 0}");
}

#[test]
fn dates_and_times() {
    let second = r#""1969-12-31T23:59:59Z""#;
    assert_eq!(read::<Timestamp>(TimestampSecondArray::from(vec![-1]).with_timezone("+02:00")), second);
    assert_eq!(read::<Timestamp>(TimestampMillisecondArray::from(vec![-1000]).with_timezone("Asia/Tokyo")), second);
    assert_eq!(read::<Timestamp>(TimestampNanosecondArray::from(vec![-1_000_000_000]).with_timezone("Z")), second);
    assert_eq!(read::<NaiveDateTime>(TimestampSecondArray::from(vec![253_402_300_799])), r#""9999-12-31 23:59:59""#);
    assert_eq!(read::<TimeDelta>(DurationMillisecondArray::from(vec![-500])), "-500ms");
    assert_eq!(read_as(&field::<TimeDelta>("").nanos().ty, DurationMicrosecondArray::from(vec![3])), "3us");
    assert_eq!(read::<Date>(Date32Array::from(vec![0, -719_162]).slice(1, 1)), r#""0001-01-01""#);
    assert_eq!(read::<Date>(Date64Array::from(vec![-86_400_000])), r#""1969-12-31""#);
}

#[test]
fn decimals() {
    assert_eq!(read::<Decimal>(Decimal32Array::from(vec![-150]).with_precision_and_scale(5, 2).unwrap()), "-1.5");
    assert_eq!(read::<Decimal>(Decimal64Array::from(vec![15]).with_precision_and_scale(5, -2).unwrap()), "1500");
    let narrow = field::<Decimal>("").decimal(4, 2).ty;
    assert_eq!(read_as(&narrow, Decimal128Array::from(vec![15_000_000_000])), "1.50");
    let wide = Decimal256Array::from(vec![i256::from_i128(10).wrapping_pow(59), i256::ZERO]);
    assert_eq!(read::<Decimal>(wide.with_precision_and_scale(76, 60).unwrap()), "0.1, 0");
}

#[test]
fn the_null_type() {
    assert_eq!(read_as(&geo().optional(), NullArray::new(2)), "null, null");
    assert_eq!(read::<Vec<i64>>(list(&[0], Arc::new(NullArray::new(0)))), "[]");
    assert_eq!(read::<BTreeMap<String, i64>>(list(&[0], Arc::new(NullArray::new(0)))), "{}");
}

#[test]
fn what_lies_under_a_null_does_not_count() {
    let valid = &[true, false, true];
    let days = masked(Date32Array::from(vec![0, i32::MAX, 0]), valid);
    assert_eq!(read::<Option<Date>>(days), r#""1970-01-01", null, "1970-01-01""#);
    assert_eq!(read::<Option<TimeDelta>>(masked(DurationNanosecondArray::from(vec![0, 1, 0]), valid)), "0s, null, 0s");
    let lists = masked(list(&[1, 1, 1], texts(&["phone", "junk", "laptop"])), valid);
    assert_eq!(read_as(&Type::list(device()).optional(), lists), "[Device::Phone], null, [Device::Laptop]");

    let places = structure(&[("name", texts(&["a", "b", "c"])), ("Lat", masked(numbers(&[1, 2, 3]), valid))]);
    let stored = try_import(&geo().optional(), masked(places, valid)).unwrap();
    assert_eq!(cells(&stored, &geo()), r#"Geo { lat: 1, name: "a" }, null, Geo { lat: 3, name: "c" }"#);
    assert!(stored.as_struct().column(1).is_null(1), "a null struct has null children");
}

#[test]
fn columns_are_found_by_name_in_each_batch() {
    let fields = [field::<i64>("a").renamed("A"), field::<i64>("b")];
    let first = structure(&[("b", numbers(&[2])), ("other", texts(&[""])), ("A", numbers(&[1]))]);
    let batches = [first.into(), RecordBatch::from(structure(&[("A", numbers(&[1])), ("b", numbers(&[2]))]))];
    let imported = import(&fields, &batches[0].schema(), &batches, Extra::Ignore).unwrap();
    let columns: Vec<_> = imported.into_iter().map(|batch| batch.columns).collect();
    assert_eq!(columns, vec![vec![numbers(&[1]), numbers(&[2])]; 2]);
}
