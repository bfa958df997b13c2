//! Sums and averages at the edges of their types.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::generate::{DURATION, MONEY, Table, seeded};
use super::model::Cell;
use super::plans::*;
use crate::columns::{Kind, Name};
use crate::engine::{Settings, run};
use crate::plan::Reducer::{self, Mean, Median, Stddev, Sum};
use crate::plan::{Plan, Step};

/// An aggregate that waits for its column.
type Of = fn(Name) -> Reducer;

const MAX: f64 = f64::MAX;
const LARGEST_DECIMAL: i128 = 10i128.pow(38) - 1;

/// One group, whose key is 7.
fn reduced(reducer: Of, kind: Kind, cells: impl IntoIterator<Item = Cell>) -> Plan {
    let rows = cells.into_iter().map(|cell| vec![Cell::Int(7), cell]).collect();
    let input = Table { types: vec![required(Kind::I64), required(kind)], rows }.plan("c");
    input.then(Step::Aggregate { keys: columns(1), aggregates: vec![aggregate(reducer(column(1)))] }, &STEP)
}

fn of_integers(reducer: Of, kind: Kind, values: &[i128]) -> Plan {
    reduced(reducer, kind, values.iter().copied().map(Cell::Int))
}

fn of_floats(reducer: Of, values: &[f64]) -> Plan {
    reduced(reducer, Kind::F64, values.iter().copied().map(Cell::Float))
}

#[track_caller]
fn assert_is(plan: &Plan, expected: Cell) {
    assert_gives(plan, &[vec![Cell::Int(7), expected]]);
}

fn float_result(plan: &Plan) -> f64 {
    let rows = rows_of(plan, &run(plan, &[], Settings::default()).unwrap());
    let Cell::Float(value) = rows[0][1] else { panic!("{rows:?}") };
    value
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn an_integer_sum_fails_exactly_when_the_true_total_does_not_fit(
        kind in select(vec![Kind::I64, DURATION, Kind::U64]),
        picks in vec(0..5usize, 1..7),
    ) {
        let (least, most) = if kind == Kind::U64 { (0, u64::MAX.into()) } else { (i64::MIN.into(), i64::MAX.into()) };
        let values: Vec<i128> = picks.iter().map(|&pick| [least, least + 1, 1, most / 2, most][pick]).collect();
        let (plan, total) = (of_integers(Sum, kind, &values), values.iter().sum());
        if (least..=most).contains(&total) {
            assert_is(&plan, Cell::Int(total));
        } else {
            assert_fails(&plan, &["part failed: overflow", "(c0), (7)"]);
        }
    }

    #[test]
    fn an_integer_sum_is_exact_where_its_values_only_just_fit(
        (bits, count) in (57..63u32, 1..70usize),
        value in select(vec![(1, -1), (1, 0), (-1, 0), (-1, -1)]),
    ) {
        let value: i128 = (value.0 << bits) + value.1;
        let (plan, total) = (of_integers(Sum, Kind::I64, &vec![value; count]), value * count as i128);
        if i64::try_from(total).is_ok() {
            assert_is(&plan, Cell::Int(total));
        } else {
            assert_fails(&plan, &["part failed: overflow"]);
        }
    }

    #[test]
    fn what_cancels_leaves_no_trace_in_a_float_sum(
        values in vec(select(vec![MAX, MAX / 3.0, 1e300, 1e271, 1e150, 1e17, 0.1, 1e-200, 5e-324]), 0..40)
            .prop_map(|values| values.iter().flat_map(|&value| [value, -value]).chain([0.3]).collect::<Vec<_>>())
            .prop_shuffle(),
    ) {
        assert_is(&of_floats(Sum, &values), Cell::Float(0.3));
        assert_is(&of_floats(Mean, &values), Cell::Float(0.3 / values.len() as f64));
    }

    #[test]
    fn a_float_sum_is_rounded_once(values in vec((any::<i32>(), 0..60u32), 1..100)) {
        let values: Vec<_> = values.iter().map(|&(digits, shift)| i128::from(digits) << shift).collect();
        let floats: Vec<_> = values.iter().map(|&value| value as f64).collect();
        assert_is(&of_floats(Sum, &floats), Cell::Float(values.iter().sum::<i128>() as f64));
    }

    #[test]
    fn stddev_is_the_same_in_any_order(
        values in vec(select(vec![MAX / 2.0, -1e300, 1e17, 1e17 + 16.0, 0.1, 0.3, 0.0, -1e-200, 5e-324]), 2..8),
    ) {
        let reversed: Vec<_> = values.iter().rev().copied().collect();
        let found = float_result(&of_floats(Stddev, &reversed));
        prop_assert!(found.is_finite());
        assert_is(&of_floats(Stddev, &values), Cell::Float(found));
    }

    #[test]
    fn stddev_agrees_with_integer_arithmetic(values in vec(-1000..1000i128, 2..12)) {
        let (count, sum) = (values.len() as i128, values.iter().sum::<i128>());
        let spread = count * values.iter().map(|value| value * value).sum::<i128>() - sum * sum;
        let expected = (spread as f64 / (count * (count - 1)) as f64).sqrt();
        let shifted = |by: i128| values.iter().map(|value| value + by).collect::<Vec<_>>();
        let floats = |change: fn(f64) -> f64| values.iter().map(|&value| change(value as f64)).collect::<Vec<_>>();
        for found in [
            float_result(&of_integers(Stddev, Kind::I64, &shifted(1 << 62))),
            float_result(&of_integers(Stddev, Kind::I64, &values)),
            float_result(&of_integers(Stddev, MONEY, &shifted(-(1 << 95)))) * 100.0,
            float_result(&of_floats(Stddev, &floats(|value| value + 1e12))),
            float_result(&of_floats(Stddev, &floats(|value| value * 2f64.powi(1000)))) / 2f64.powi(1000),
            float_result(&of_floats(Stddev, &floats(|value| value / 2f64.powi(1000)))) * 2f64.powi(1000),
        ] {
            prop_assert!((found - expected).abs() <= expected * 1e-15, "{found} is not {expected}");
        }
    }
}

#[test]
fn a_decimal_sum_may_pass_128_bits_on_the_way() {
    let most = LARGEST_DECIMAL;
    assert_is(&of_integers(Sum, MONEY, &[most, most, most, most, -most, -most, -most]), Cell::Int(most));
    for values in [&[most, 1][..], &[-most, -1], &[most; 4]] {
        assert_fails(&of_integers(Sum, MONEY, values), &["overflow", "decimal(38, 2)"]);
    }
}

#[test]
fn exact_averages_round_half_to_even() {
    for average in [Mean, Median] {
        for (values, expected) in [([1, 2], 2), ([2, 3], 2), ([-1, -2], -2), ([-2, -3], -2), ([0, -1], 0)] {
            assert_is(&of_integers(average, DURATION, &values), Cell::Int(expected));
        }
        assert_is(&of_integers(average, MONEY, &[1, 2]), Cell::Int(15 * 10i128.pow(15)));
        assert_is(&of_integers(average, Kind::DECIMAL, &[LARGEST_DECIMAL; 4]), Cell::Int(LARGEST_DECIMAL));
        assert_is(&of_integers(average, Kind::U64, &[u64::MAX.into(); 2]), Cell::Float(u64::MAX as f64));
        assert_fails(&of_integers(average, MONEY, &[LARGEST_DECIMAL]), &["overflow", "decimal(38, 18)"]);
    }
    assert_is(&of_integers(Mean, DURATION, &[0, 0, -2]), Cell::Int(-1));
}

#[test]
fn floats_are_infinite_only_where_the_true_result_is() {
    let cases: [(Of, &[f64], f64); 11] = [
        (Sum, &[MAX, MAX, -MAX], MAX),
        (Sum, &[MAX, MAX], f64::INFINITY),
        (Sum, &[MAX, MAX, f64::NEG_INFINITY], f64::NEG_INFINITY),
        (Sum, &[f64::INFINITY, 1.0, f64::NEG_INFINITY], f64::NAN),
        (Mean, &[MAX; 4], MAX),
        (Median, &[MAX; 2], MAX),
        (Stddev, &[MAX, 0.0, -MAX], MAX),
        (Stddev, &[0.1; 3], 0.0),
        (Stddev, &[f64::INFINITY; 2], f64::NAN),
        (Stddev, &[f64::NAN, 1.0, 2.0], f64::NAN),
        (Stddev, &[1.0, f64::INFINITY], f64::NAN),
    ];
    for (reducer, values, expected) in cases {
        assert_is(&of_floats(reducer, values), Cell::Float(expected));
    }
    assert_is(&of_floats(Stddev, &[1.0]), Cell::Null);
    assert_is(&reduced(Sum, Kind::F32, [16_777_216.0, 1.0, 1.0].map(Cell::Float)), Cell::Float(16_777_218.0));
}
