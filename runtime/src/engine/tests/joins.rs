use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::generate::{Table, any_type, seeded, table};
use super::model::{Cell, Row};
use super::plans::*;
use crate::columns::{Field, Kind, Type};
use crate::engine::{Settings, run};
use crate::plan::JoinKind::{self, Anti, Full, Inner, Left, Right, Semi};
use crate::plan::{Function, Join, Plan, Step};

/// How many keys there are, and two tables of those, another column, and the row's number.
fn sides() -> impl Strategy<Value = (usize, Table, Table)> {
    (vec(any_type(), 0..3), any_type(), any::<bool>()).prop_flat_map(|(keys, other, nullable)| {
        let right_keys = keys.iter().map(|key| key.clone().with_nullable(nullable));
        let side = |keys: Vec<Type>| table([keys, vec![other.clone()]].concat());
        (Just(keys.len()), side(keys.clone()), side(right_keys.collect()))
    })
}

fn nested_loops(
    kind: JoinKind,
    keys: usize,
    left: &[Row],
    right: &[Row],
    test: impl Fn(&Row, &Row) -> bool,
) -> Vec<Row> {
    let matches = |a: &Row, b: &Row| a[..keys] == b[..keys] && !a[..keys].iter().any(Cell::is_null) && test(a, b);
    let nulls = [Cell::Null, Cell::Null];
    let mut rows = Vec::new();
    for a in left {
        let partners: Vec<_> = right.iter().filter(|b| matches(a, b)).collect();
        match (kind, partners.is_empty()) {
            (Semi, false) | (Anti, true) => rows.push(a.clone()),
            (Semi | Anti, _) => {}
            (Left | Full, true) => rows.push([a, &nulls[..]].concat()),
            _ => rows.extend(partners.iter().map(|b| [a, &b[keys..]].concat())),
        }
    }
    let lone = right.iter().filter(|b| matches!(kind, Right | Full) && !left.iter().any(|a| matches(a, b)));
    rows.extend(lone.map(|b| [&b[..keys], &nulls, &b[keys..]].concat()));
    rows
}

proptest! {
    #![proptest_config(seeded(320))]

    #[test]
    fn every_join_agrees_with_nested_loops(
        (keys, left, mut right) in sides(),
        kind in select(vec![Inner, Left, Right, Full, Semi, Anti]),
        divisor in proptest::option::of(2..12i128),
        right_rows in 0..24usize,
    ) {
        right.rows.truncate(right_rows);
        let (inputs, id) = (vec![left.plan("c"), right.plan("r")], keys + 1);
        let test = move |a: &Cell, b: &Cell| divisor.is_none_or(|divisor| (a.int() + 2 * b.int()) % divisor == 0);
        let ids = [&inputs[0].fields[id], &inputs[1].fields[id]];
        let condition = divisor.map(|_| predicate(&ids, move |row| test(&row[0], &row[1])));
        let pairs = (0..keys).map(|key| (column(key), format!("r{key}").into())).collect();
        let join = Join { kind, keys: pairs, condition };
        let expected = nested_loops(kind, keys, &left.rows, &right.rows, |a, b| test(&a[id], &b[id]));
        assert_gives(&Plan::new(Step::Join(join), inputs, &STEP), &expected);
    }
}

fn cross_join(left: Plan, right: &Plan, condition: Option<Function>) -> Plan {
    let renamed = right.then(Step::Project(vec![(column(0), Field::new("r0", required(Kind::I64)))]), &STEP);
    Plan::new(Step::Join(Join { kind: Inner, keys: Vec::new(), condition }), vec![left, renamed], &STEP)
}

#[test]
fn a_cross_join_emits_bounded_batches() {
    let plan = cross_join(numbers(0..30), &numbers(0..250), None);
    let batches = run(&plan, &[], Settings { batch_rows: 100, partitions: None }).unwrap();
    assert_eq!(batches.iter().map(|batch| batch.rows).collect::<Vec<_>>(), [100; 75]);
}

#[test]
fn a_failing_condition_shows_the_pair() {
    let [left, right] = ["c0", "r0"].map(|name| Field::new(name, required(Kind::I64)));
    let condition = function(&[&left, &right], Field::new("#", required(Kind::Bool)), |rows| {
        if rows[0] == [Cell::Int(2), Cell::Int(11)] { Outcome::Fault(0) } else { number(1) }
    });
    assert_fails(&cross_join(numbers(0..4), &numbers(10..13), Some(condition)), &["(c0, r0), (2, 11)"]);
}

#[test]
fn a_failure_on_the_right_comes_first_whichever_side_is_smaller() {
    let failing = |values: std::ops::Range<i128>| {
        let (first, input) = (values.start, numbers(values));
        let test = function(&[&input.fields[0]], Field::new("#", required(Kind::Bool)), move |rows| {
            if rows[0] == [Cell::Int(first + 1)] { Outcome::Fault(0) } else { number(1) }
        });
        input.then(Step::Filter(test), &STEP)
    };
    let join = |left, right| {
        let join = Join { kind: Inner, keys: vec![(column(0), column(0))], condition: None };
        Plan::new(Step::Join(join), vec![left, right], &STEP)
    };
    for left_rows in [3, 30] {
        assert_fails(&join(failing(100..100 + left_rows), failing(700..710)), &["(701)"]);
        assert_fails(&join(failing(100..100 + left_rows), numbers(700..710)), &["(101)"]);
    }
}
