//! What `arrow-59` and `arrow-60` each run, on their own version of arrow.

use std::sync::Arc;

use pipeline_test::prelude::*;

use crate::arrays::cast::AsArray;
use crate::arrays::types::{Int32Type, Int64Type};
use crate::arrays::{
    ArrayRef, BooleanArray, DictionaryArray, Int32Array, Int64Array, ListArray, RecordBatch, StringViewArray,
};

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn doubled(orders: RecordBatch) -> RecordBatch {
    let cents = orders["Cents"].as_primitive::<Int64Type>().unary::<_, Int64Type>(|cents| cents * 2);
    batch([("cents", Arc::new(cents))])
}

/// The planted bug: `values()` leaves the nulls behind.
fn doubled_wrongly(orders: RecordBatch) -> RecordBatch {
    let cents = orders["Cents"].as_primitive::<Int64Type>().values().iter().map(|cents| cents * 2);
    batch([("cents", Arc::new(Int64Array::from_iter_values(cents)))])
}

/// Sliced, and in encodings that no input has.
fn encoded() -> RecordBatch {
    let long = "longer than a view holds in place";
    let lists = [Some(vec![Some(1)]), None, Some(vec![Some(2), Some(3)])];
    let columns: [(_, ArrayRef); 4] = [
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None, Some(false)]))),
        ("view", Arc::new(StringViewArray::from(vec!["a", "b", long]))),
        ("word", Arc::new(DictionaryArray::<Int32Type>::from_iter(["x", "y", "x"]))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))),
    ];
    batch(columns).slice(1, 2)
}

#[derive(Schema, Clone, Debug, PartialEq)]
enum Size {
    Small,
    Large,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Place {
    #[schema(rename = "the \"city\", (é) \\ 'x'")]
    city: String,
    zip: Option<u16>,
}

#[derive(Schema, Clone, Debug)]
struct Everything {
    flag: Option<bool>,
    small: i8,
    large: u64,
    ratio: Option<f32>,
    text: Option<String>,
    bytes: Bytes,
    #[schema(decimal(12, 2))]
    price: Decimal,
    day: Date,
    at: Timestamp,
    #[schema(nanos)]
    local: NaiveDateTime,
    wait: TimeDelta,
    size: Size,
    tags: Vec<Option<String>>,
    counts: BTreeMap<String, i32>,
    place: Option<Place>,
    route: Vec<Place>,
}

pipeline! {
    extern "arrow" fn double(orders: { #[schema(rename = "Cents")] cents: Option<i64> }) -> { cents: Option<i64> } = doubled;
    extern "arrow" fn double_wrongly(orders: { #[schema(rename = "Cents")] cents: Option<i64> }) -> { cents: Option<i64> }
        = doubled_wrongly;
    extern "arrow" fn same(rows: Table<Everything>) -> Table<Everything> = |rows| rows;
    extern "arrow" fn halves(rows: { id: i64 }) -> { id: i64 } = |rows| {
        let half = rows.num_rows() / 2;
        vec![rows.slice(0, half), rows.slice(half, rows.num_rows() - half)]
    };
    extern "arrow" fn other_encodings() -> { flag: Option<bool>, view: String, word: String, list: Option<Vec<i64>> } = encoded;
    extern "arrow" fn narrowed() -> { id: i64 } = || batch([("id", Arc::new(Int32Array::from(vec![1])))]);
    extern "arrow" fn with_null() -> { id: i64 } = || batch([("id", Arc::new(Int64Array::from(vec![None])))]);
    extern "arrow" fn with_extra(rows: { id: i64, n: i64 }) -> { id: i64 } = |rows| rows;
}

pipeline_test! {
    test doubles_and_keeps_nulls {
        expect double([(cents, unseen), (2, "a"), (null, "b")]) == [(cents), (4), (null)];
    }

    #[should_panic(expected = "null")]
    test catches_the_lost_nulls {
        expect double_wrongly([(cents), (2), (null)]) == [(cents), (4), (null)];
    }

    test every_type_crosses_both_ways {
        given rows: Everything = any();
        expect same(rows) == rows;
    }

    test a_result_may_be_several_batches {
        expect halves([(id), (1), (2), (3)]) == [(id), (1), (2), (3)];
    }

    test other_encodings_are_the_same_types {
        expect other_encodings() == [
            (flag,  view,                                word, list),
            (null,  "b",                                 "y",  null),
            (false, "longer than a view holds in place", "x",  [2, 3]),
        ] in order;
    }

    #[should_panic(expected = "Int32")]
    test another_type_fails {
        expect narrowed() succeeds;
    }

    #[should_panic(expected = "column `id`, row 1")]
    test an_undeclared_null_fails {
        expect with_null() succeeds;
    }

    #[should_panic(expected = "a table is at fault, not a step")]
    test an_extra_column_is_no_failure_to_expect {
        expect with_extra([(id, n), (1, 2)]) fails "n";
    }
}

#[test]
fn tables_serve_an_ordinary_test() {
    let orders = table!(
        "arrow",
        [
            (#[schema(rename = "Cents")]
            cents),
            (2),
            (null)
        ]
    );
    assert_table!("arrow", doubled(orders), [(cents), (null), (4)]);
    assert_table!("arrow", encoded(), [(word, list, ..), ("y", null), ("x", [2, 3])] in order);
}

#[test]
#[should_panic(expected = "null")]
fn an_ordinary_test_catches_the_lost_nulls() {
    let orders = table!(
        "arrow",
        [
            (#[schema(rename = "Cents")]
            cents),
            (2),
            (null)
        ]
    );
    assert_table!("arrow", doubled_wrongly(orders), [(cents), (null), (4)]);
}
