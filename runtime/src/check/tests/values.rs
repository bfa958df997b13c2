//! Which cells and rows are equal.

use std::collections::BTreeMap;

use arrow_array::StructArray;
use rust_decimal::Decimal;

use super::*;
use crate::columns::{Kind, Timestamp, Type};

/// Whether the rows are equal. Tiny and larger tables take different paths, which must agree.
#[track_caller]
fn same_rows(actual: &Rows, expected: &Rows, rules: &dyn Fn() -> Rules) -> bool {
    let many = |rows: &Rows, ids: Vec<i64>| {
        let (fields, batch) = rows.clone().split();
        let batch = Batch::concat(&fields, &vec![batch; ids.len()]);
        let ids = ids.iter().flat_map(|id| std::iter::repeat_n(id, batch.rows / ids.len()));
        let id = column("id", ids);
        Rows(fields.into_iter().zip(batch.columns).chain([id]).collect())
    };
    let holds = |actual: Rows, expected: Rows| {
        outcome(&actual.given(), Expectation::Equals(expected.written(), rules()), false).is_none()
    };
    let verdict = holds(actual.clone(), expected.clone());
    assert_eq!(holds(many(actual, (0..40).collect()), many(expected, (0..40).rev().collect())), verdict);
    verdict
}

#[track_caller]
fn equal<A: Store, E: Store>(actual: A, expected: E) -> bool {
    same_rows(&rows![x: [actual]], &rows![x: [expected]], &Rules::default)
}

#[track_caller]
fn near<V: Store>(actual: V, expected: V, amount: f64) -> bool {
    same_rows(&rows![x: [actual]], &rows![x: [expected]], &|| within(amount))
}

fn decimal(digits: &str) -> Decimal {
    digits.parse().unwrap()
}

#[test]
fn duplicates_count() {
    let holds = |actual: &[i64], expected: &[i64]| same_rows(&rows![n: actual], &rows![n: expected], &Rules::default);
    assert!(holds(&[1, 2, 1], &[2, 1, 1]));
    assert!(!holds(&[1, 2, 1], &[1, 2]));
    assert!(!holds(&[1, 2], &[1, 2, 1]));
    assert!(!holds(&[1, 2, 1], &[1, 2, 2]));
}

#[test]
fn every_column_counts_and_goes_by_name() {
    let plan = rows![a: [1, 2], b: [3, 4]].given();
    passes(&plan, rows![b: [4, 3], a: [2, 1]].exactly());
    fails(&plan, rows![b: [1, 2], a: [3, 4]].exactly(), &[]);
    fails(&plan, rows![a: [1, 2], b: [3, 5]].exactly(), &["1 row differs"]);
    fails(&plan, rows![a: [1, 2], b: [4, 3]].exactly(), &["2 rows differ"]);
    fails(&plan, Expectation::EqualsFlow(rows![a: [1, 2]].given(), Rules::default()), &["no column `b`"]);
}

#[test]
fn null_is_only_null() {
    assert!(equal(None::<i64>, None::<i64>) && equal(Some(0_i64), 0_i64));
    assert!(!equal(None::<i64>, 0_i64) && !equal(false, None::<bool>));
    assert!(!equal(None::<&str>, "") && !equal(None::<&str>, "null"));
    assert!(!equal(None::<f64>, f64::NAN) && !near(None, Some(0.0), 1.0));
    assert!(!equal(None::<Vec<i64>>, Vec::<i64>::new()) && !equal(vec![None::<i64>], vec![Some(0_i64)]));
}

#[test]
fn an_f64_may_be_off_by_four_units_and_an_f32_by_none() {
    let steps = |x: f64, n: u64| f64::from_bits(x.to_bits() + n);
    assert!(equal(0.1 + 0.2, 0.3) && equal(0.0, -0.0) && equal(f64::NAN, -f64::NAN));
    assert!(equal(steps(1.0, 4), 1.0) && equal(steps(0.0, 2), -steps(0.0, 2)) && equal(vec![0.1 + 0.2], vec![0.3]));
    assert!(!equal(steps(1.0, 5), 1.0) && !equal(1e-300, 0.0) && !equal(f64::MAX, f64::INFINITY));
    assert!(equal(0.0_f32, -0.0_f32) && equal(f32::NAN, -f32::NAN) && !equal(1.0_f32, 1.0_f32.next_up()));
}

#[test]
fn a_tolerance_includes_its_bound_and_no_more() {
    assert!(near(1.01, 1.00, 0.01) && near(1_000_000.01, 1_000_000.02, 0.01) && near(-0.005, 0.005, 0.01));
    assert!(!near(1.0101, 1.00, 0.01) && !near(1.010_000_000_001, 1.00, 0.01));
    assert!(near(1.01_f32, 1.00, 0.01) && near(100.01_f32, 100.0, 0.01) && !near(1.0101_f32, 1.00, 0.01));
    assert!(!near(16_777_216_f32, 16_777_218.0, 0.5));
    assert!(near(decimal("1.01"), decimal("1"), 0.01) && !near(decimal("1.010000000000000001"), decimal("1"), 0.01));
    assert!(near(decimal("9"), decimal("-9"), 1e300) && !near(decimal("0.000000000000000001"), decimal("0"), 1e-300));
}

#[test]
fn no_tolerance_reaches_an_infinity_or_nan() {
    assert!(near(f64::INFINITY, f64::INFINITY, 1.0) && near(f32::NAN, f32::NAN, 1.0));
    for other in [1.0, f64::MAX, f64::NEG_INFINITY, f64::NAN] {
        assert!(!near(f64::INFINITY, other, f64::MAX) && !near(other, f64::INFINITY, f64::MAX));
    }
    assert!(!near(f64::MAX, f64::MIN, f64::MAX) && !near(f32::INFINITY, f32::MAX, f64::MAX));
}

#[test]
fn a_tolerance_reaches_into_lists_and_the_values_of_maps() {
    assert!(near(vec![vec![1.0, 2.0]], vec![vec![1.01, 2.0]], 0.01));
    assert!(!near(vec![1.0, 2.0], vec![1.0, 2.02], 0.01) && !near(vec![1.0], vec![1.0, 1.0], 0.01));
    let map = |key, value| BTreeMap::from([(decimal(key), decimal(value))]);
    assert!(near(map("1", "1"), map("1", "1.01"), 0.01) && !near(map("1", "1"), map("1.01", "1"), 0.01));
}

#[test]
fn a_tolerance_reaches_the_floats_of_a_struct_and_not_its_integers() {
    let point = |x: f64, n: i64| {
        let (fields, batch) = rows![x: [x], n: [n]].split();
        let ty = Type::structure("Point", fields);
        let Kind::Struct(inner) = &ty.kind else { unreachable!() };
        let array: ArrayRef = Arc::new(StructArray::new(inner.storage(), batch.columns, None));
        Rows(vec![(Field::new("point", ty), array)])
    };
    let holds = |x, n| same_rows(&point(1.0, 1), &point(x, n), &|| within(1.0));
    assert!(holds(2.0, 1) && !holds(2.1, 1) && !holds(1.0, 2));
}

#[test]
fn a_tolerance_never_applies_to_integers() {
    assert!(!same_rows(&rows![n: [1], x: [1.0]], &rows![n: [2], x: [1.0]], &|| within(5.0)));
    let (integers, mixed) = (rows![n: [1]], rows![n: [1], x: [1.0], y: [1.0]]);
    fails(&integers.clone().given(), Expectation::Equals(integers.written(), within(1.0)), &["only to floats"]);
    let on = |name: &str, expected: Rows| {
        let tolerances = vec![Tolerance { column: Some(name.into()), amount: 1.0 }];
        Expectation::Equals(expected.written(), Rules { in_order: false, tolerances })
    };
    let plan = mixed.clone().given();
    fails(&plan, on("n", mixed), &["`n` is `i32`"]);
    fails(&plan, on("y", rows![x: [1.0]]), &["not among the compared columns"]);
    passes(&plan, on("x", rows![x: [1.5], y: [1.0]]));
    fails(&plan, on("x", rows![x: [1.0], y: [1.5]]), &["1 row differs"]);
}

#[test]
fn rows_are_not_paired_by_sorting_or_first_fit() {
    let holds = |actual, expected| same_rows(&actual, &expected, &|| within(0.1));
    assert!(holds(rows![x: [1.0, 1.05], y: [9.0, 5.0]], rows![x: [1.05, 1.0], y: [9.0, 5.0]]));
    assert!(holds(rows![x: [1.0, 1.2]], rows![x: [1.1, 0.9]]));
    assert!(!holds(rows![x: [1.0, 1.3]], rows![x: [1.1, 0.9]]));
}

#[test]
fn a_wildcard_matches_anything_but_takes_one_row() {
    let expected = |names: [Option<&str>; 2]| {
        Expectation::Equals(Written { wildcards: vec![(0, 0)], ..rows![name: names].written() }, Rules::default())
    };
    let plan = rows![name: ["a", "b"]].given();
    passes(&plan, expected([None, Some("a")]));
    fails(&plan, expected([None, Some("c")]), &[]);
    fails(&plan, expected([None, None]), &["null"]);
    fails(&rows![name: ["a"]].given(), expected([None, Some("a")]), &["missing"]);
}

#[test]
fn decimals_of_different_scales_are_not_rounded() {
    let holds = |actual, scale, expected| {
        let actual = rows![x: [decimal(actual)]].encoded(|field| field.decimal(38, scale));
        same_rows(&actual, &rows![x: [decimal(expected)]], &Rules::default)
    };
    assert!(holds("1.50", 2, "1.5") && !holds("1.50", 2, "1.504"));
    let mut huge = rows![x: [decimal("79000000000000000000")]];
    huge.0[0].0 = huge.0[0].0.clone().decimal(38, 0);
    assert!(same_rows(&huge, &huge, &Rules::default));
    assert!(!same_rows(&huge, &rows![x: [decimal("79000000000000000000")]], &|| within(1.0)));
}

#[test]
fn times_of_different_units_are_not_rounded_and_do_not_overflow() {
    let at = |text: &str| rows![at: [text.parse::<Timestamp>().unwrap()]];
    let nanos = |since_1970: i64| {
        Rows(vec![(at("1970-01-01T00:00:00Z").0.remove(0).0.nanos(), array_of([since_1970]).unwrap())])
    };
    assert!(same_rows(&at("1970-01-01T00:00:01Z"), &nanos(1_000_000_000), &Rules::default));
    assert!(!same_rows(&at("1970-01-01T00:00:01Z"), &nanos(1_000_000_001), &Rules::default));
    assert!(!same_rows(&at("1970-01-01T00:00:01Z"), &nanos(1_000_000), &Rules::default));
    for text in ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"] {
        assert!(same_rows(&at(text), &at(text), &Rules::default) && !same_rows(&at(text), &nanos(0), &Rules::default));
    }
}

#[test]
fn an_empty_table_is_not_a_row_of_nulls() {
    let (empty, nulls) = (rows![n: [None::<i64>; 0]], rows![n: [None::<i64>]]);
    passes(&empty.clone().given(), rows![].exactly());
    fails(&nulls.clone().given(), rows![].exactly(), &["1 row is extra", "null"]);
    fails(&empty.given(), nulls.exactly(), &["1 row is missing"]);
}
