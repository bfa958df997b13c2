use proptest::prelude::*;

use super::generate::{MONEY, Table, any_type, seeded, table};
use super::model::{Cell, Row};
use super::plans::*;
use crate::columns::{Field, Kind};
use crate::plan::{OnError, Step};

/// Any column `c0`, and the row's number `c1`.
fn any_table() -> impl Strategy<Value = Table> {
    any_type().prop_flat_map(|ty| table(vec![ty]))
}

/// Rejects multiples of `divisor`, and adds one to the rest.
fn rejecting(divisor: i128) -> impl Fn(i128) -> Outcome {
    move |n| if n % divisor == 0 { Outcome::Rejected(format!("{divisor} divides {n}")) } else { number(n + 1) }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn filter_keeps_the_rows_that_pass(table in any_table(), divisor in 1..4i128) {
        let input = table.plan("c");
        let keeps = move |n: &Cell| n.int() % divisor == 0;
        let plan = input.then(Step::Filter(predicate(&[input.field("c1")], move |row| keeps(&row[0]))), &STEP);
        assert_gives(&plan, &table.rows.into_iter().filter(|row| keeps(&row[1])).collect::<Vec<_>>());
    }

    #[test]
    fn flat_map_repeats_the_other_columns(table in any_table(), replaces: bool) {
        let input = table.plan("c");
        let items = |n: i128| (0..n % 4).map(Cell::Int).collect::<Vec<_>>();
        let (name, kept) = if replaces { ("c1", 1) } else { ("item", 2) };
        let function = of_number(input.field("c1"), name, move |n| Outcome::Cells(items(n)));
        let mut expected = Vec::new();
        for row in &table.rows {
            expected.extend(items(row[1].int()).into_iter().map(|item| [&row[..kept], &[item]].concat()));
        }
        assert_gives(&input.then(Step::FlatMap(function), &STEP), &expected);
    }

    #[test]
    fn a_trap_splits_the_rows_between_its_two_sides(table in any_table()) {
        let input = table.plan("c");
        let first = of_number(input.field("c1"), "next", rejecting(3));
        let functions = vec![first.clone(), of_number(&first.outputs[0], "c1", rejecting(5))];
        let (mut kept, mut rejected) = (Vec::new(), Vec::new());
        for row in &table.rows {
            let with_reason = |reason: String| [row.clone(), vec![Cell::Text(reason)]].concat();
            match row[1].int() {
                n if n % 3 == 0 => rejected.push(with_reason(format!("3 divides {n}"))),
                n if (n + 1) % 5 == 0 => rejected.push(with_reason(format!("5 divides {}", n + 1))),
                n => kept.push(vec![row[0].clone(), Cell::Int(n + 2), Cell::Int(n + 1)]),
            }
        }
        let side = |on_error| input.then(Step::Map { functions: functions.clone(), on_error }, &STEP);
        assert_gives(&side(OnError::Skip), &kept);
        assert_gives(&side(OnError::Collect), &rejected);
    }

    #[test]
    fn unpivot_gives_a_row_per_listed_column(
        table in any_type().prop_flat_map(|ty| table(vec![ty.clone(), ty.optional()])),
    ) {
        let step = Step::Unpivot { columns: vec![column(1), column(0)], label: "label".into(), value: "value".into() };
        let spread = |row: &Row| [1, 0].map(|at| vec![row[2].clone(), Cell::Text(format!("c{at}")), row[at].clone()]);
        assert_gives(&table.plan("c").then(step, &STEP), &table.rows.iter().flat_map(spread).collect::<Vec<_>>());
    }
}

#[test]
fn a_rejected_row_fails_the_run_with_its_reason() {
    let input = numbers([1, 2, 14, 21]);
    let functions = vec![of_number(input.field("c0"), "c0", rejecting(7))];
    let plan = input.then(Step::Map { functions, on_error: OnError::Fail }, &STEP);
    assert_fails(&plan, &["test.rs:2: part failed: 7 divides 14", "(14)"]);
}

#[test]
fn no_trap_catches_a_fault_and_it_shows_the_input_row() {
    let input = numbers([3, 1, 6, 4, 5]);
    let breaks = of_number(input.field("c0"), "c0", |n| if n == 5 { Outcome::Fault(0) } else { number(n) });
    let functions = vec![of_number(input.field("c0"), "c0", rejecting(3)), breaks];
    for on_error in [OnError::Skip, OnError::Collect] {
        assert_fails(&input.then(Step::Map { functions: functions.clone(), on_error }, &STEP), &["it broke", "(4)"]);
    }
}

#[test]
fn project_rounds_half_to_even_and_refuses_what_does_not_fit() {
    let prices = input(&[Field::new("price", required(MONEY))], &number_rows([125, 135, -125, 99_999]));
    let recoded = |precision| {
        let field = Field::new("rough", required(Kind::Decimal { precision, scale: 1 }));
        prices.then(Step::Project(vec![("price".into(), field)]), &STEP)
    };
    assert_gives(&recoded(5), &number_rows([12, 14, -12, 10_000]));
    assert_fails(&recoded(4), &["`price`", "overflow", "(999.99)"]);
}

#[test]
fn rows_with_no_columns_are_still_rows() {
    let bare = numbers(0..5).then(Step::Project(Vec::new()), &STEP).then(Step::Sort(Vec::new()), &STEP);
    let limited = bare.then(Step::Reverse, &STEP).then(Step::Limit { keys: Vec::new(), rows: 3 }, &STEP);
    assert_gives(&limited, &[vec![], vec![], vec![]]);
}
