//! Typed rows and Arrow batches in and out, with errors as values.

use std::sync::Arc;

use pipeline_test::arrow_array::cast::AsArray;
use pipeline_test::arrow_array::types::Int64Type;
use pipeline_test::arrow_array::{ArrayRef, Float64Array, Int64Array, LargeStringArray, StringArray};
use pipeline_test::prelude::*;
use pipeline_test::{Cause, Error, RecordBatch};

#[derive(Schema, Clone, Debug, PartialEq)]
struct Line {
    id: i64,
    text: String,
}

#[derive(Schema, Debug, PartialEq)]
struct Number {
    n: i64,
}

pipeline! {
    fn parse(lines: { text: String }) -> { n: i64, .. } { lines.try_map(n = |text| text.parse::<i64>()) }

    fn sift(numbers: { n: i64 }, least: i64) -> ({ .. }, { reason: String, .. }) {
        numbers.assert(|n| n >= least, "large enough").trap()
    }

    fn gaps(numbers: { n: i64 }) -> { n: Option<i64> } { numbers.map(n = |n| (n > 0).then_some(n)) }
}

fn line(id: i64, text: &str) -> Line {
    Line { id, text: text.into() }
}

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn texts(cells: &[Option<&str>]) -> ArrayRef {
    Arc::new(StringArray::from(cells.to_vec()))
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, Error>, cause: Cause, words: &str) {
    let error = result.unwrap_err();
    assert!(error.cause() == cause && error.to_string().contains(words), "{error}");
}

#[test]
fn rows_go_in_and_come_out() {
    let lines = vec![line(1, "7"), line(2, "-1")];
    let (large, small) = sift(parse(&lines), 0);
    assert_eq!(large.rows::<Number>().unwrap(), [Number { n: 7 }]);
    assert_eq!(small.rows::<Line>().unwrap(), [line(2, "-1")]);
    assert_eq!(parse(&lines[..0]).rows::<Number>().unwrap(), []);
}

#[test]
fn batches_keep_the_columns_that_were_not_declared() {
    let text: ArrayRef = Arc::new(LargeStringArray::from(vec!["x", "7", "8"]));
    let whole = batch([("Unit Price", Arc::new(Float64Array::from(vec![None, Some(1.5), None]))), ("text", text)]);
    let result = parse([whole.slice(1, 1), whole.slice(0, 0), whole.slice(2, 1)]).batches().unwrap();
    let schema = result[0].schema();
    assert_eq!(schema.fields().iter().map(|field| field.name()).collect::<Vec<_>>(), ["Unit Price", "text", "n"]);
    let numbers = result.iter().flat_map(|batch| batch["n"].as_primitive::<Int64Type>().values().to_vec());
    assert_eq!(numbers.collect::<Vec<_>>(), [7, 8]);
    assert_eq!(result.iter().map(|batch| batch["Unit Price"].null_count()).sum::<usize>(), 1);
}

#[test]
fn an_empty_result_has_a_schema() {
    let result = parse(Vec::<RecordBatch>::new()).batches().unwrap();
    assert_eq!((result.len(), result[0].num_rows(), result[0].num_columns()), (1, 0, 2));
}

#[test]
fn a_failing_step_is_an_error_with_its_row() {
    let (large, _) = sift(parse([line(41, "x")]), 0);
    refused(large.rows::<Number>(), Cause::Step, "invalid digit");
    refused(large.batches(), Cause::Step, "(41, \"x\")");
}

#[test]
fn a_table_that_does_not_fit_is_an_error() {
    let numbers: ArrayRef = Arc::new(Int64Array::from(vec![1]));
    let one = || texts(&[Some("1")]);
    let cases = [
        (vec![batch([("texts", one())])], "did you mean `texts`"),
        (vec![batch([("text", numbers.clone())])], "but `String` is declared"),
        (vec![batch([("text", texts(&[Some("1"), None]))])], "row 2: it is null"),
        (vec![batch([("text", one()), ("n", numbers.clone())])], "already has a column `n`"),
        (vec![batch([("text", one()), ("text", one())])], "`text`"),
        (vec![batch([("text", one())]), batch([("text", numbers)])], "batch 2"),
    ];
    for (batches, words) in cases {
        refused(sift(parse(batches), 0).0.batches(), Cause::Table, words);
    }
    refused(parse([Number { n: 1 }]).plan(), Cause::Table, "no column `text`");
    refused(sift(gaps([Number { n: 1 }]), 0).1.batches(), Cause::Table, "`Option<i64>`, but `i64` is declared");
}

#[test]
fn rows_that_the_result_cannot_fill_are_an_error() {
    let result = gaps([Number { n: 0 }]);
    refused(result.rows::<Number>(), Cause::Table, "`Option<i64>`");
    refused(result.rows::<Line>(), Cause::Table, "no column `id`");
}
