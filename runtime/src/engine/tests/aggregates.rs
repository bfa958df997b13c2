use proptest::prelude::*;
use proptest::sample::select;

use super::generate::{Table, any_type, keyed_table, seeded};
use super::model::{Cell, Row, array, groups};
use super::plans::*;
use crate::columns::{Field, Kind, Name, Type};
use crate::engine::{Settings, run};
use crate::plan::{Aggregate, Pivot, Plan, Reducer, Step};

/// An aggregate, and what it makes of the cells that are not null.
type Model = (fn(Name) -> Reducer, fn(&[Cell]) -> Option<Cell>);

const OF_ANY_TYPE: [Model; 7] = [
    (Reducer::Count, |cells| Some(Cell::count(cells.len()))),
    (Reducer::CountDistinct, |cells| {
        Some(Cell::count((0..cells.len()).filter(|&index| !cells[..index].contains(&cells[index])).count()))
    }),
    (Reducer::Min, |cells| cells.iter().min_by(|a, b| a.compare(b, false)).cloned()),
    (Reducer::Max, |cells| cells.iter().max_by(|a, b| a.compare(b, false)).cloned()),
    (Reducer::First, |cells| cells.first().cloned()),
    (Reducer::Last, |cells| cells.last().cloned()),
    (Reducer::Collect, |cells| Some(Cell::Many(cells.to_vec()))),
];

const OF_NUMBERS: [Model; 3] = [
    (Reducer::Sum, |cells| {
        Some(if matches!(cells.first()?, Cell::Int(_)) {
            Cell::Int(sum(cells) as i128)
        } else {
            Cell::Float(sum(cells))
        })
    }),
    (Reducer::Mean, |cells| cells.first().map(|_| Cell::Float(sum(cells) / cells.len() as f64))),
    (Reducer::Median, |cells| {
        let mut sorted = cells.to_vec();
        sorted.sort_by(|a, b| a.compare(b, false));
        Some(Cell::Float(sum(&[sorted.get(cells.len() / 2)?.clone(), sorted[(cells.len() - 1) / 2].clone()]) / 2.0))
    }),
];

/// Exact, for the small numbers that it is given.
fn sum(cells: &[Cell]) -> f64 {
    cells.iter().map(|cell| if let Cell::Float(value) = cell { *value } else { cell.int() as f64 }).sum()
}

/// After the keys: a column of any type, a number, a condition, a label, and the row's number.
fn tables() -> impl Strategy<Value = (usize, Table)> {
    let numbers = (select(vec![Kind::I8, Kind::I32, Kind::U16, Kind::F64]), any::<bool>());
    keyed_table(
        (any_type(), numbers, any_type())
            .prop_map(|(any, (kind, nullable), label)| vec![any, Type { kind, nullable }, required(Kind::Bool), label]),
    )
}

/// An aggregate of one of the [`tables`], and what it makes of a group's rows.
type Case = (Aggregate, Box<dyn Fn(&[Row]) -> Cell>);

fn cases(input: &Plan, keys: usize, conditional: bool) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut add = |reducer, at: usize, model: fn(&[Cell]) -> Option<Cell>| {
        let (name, condition) = (format!("a{}", cases.len()).into(), conditional.then(|| column(keys + 2)));
        let of_rows = move |rows: &[Row]| {
            let seen = rows.iter().filter(|row| !row[at].is_null() && (!conditional || row[keys + 2].int() == 1));
            model(&seen.map(|row| row[at].clone()).collect::<Vec<_>>()).unwrap_or(Cell::Null)
        };
        cases.push((Aggregate { name, condition, ..aggregate(reducer) }, Box::new(of_rows)));
    };
    OF_ANY_TYPE.into_iter().for_each(|(reducer, model)| add(reducer(column(keys)), keys, model));
    OF_NUMBERS.into_iter().for_each(|(reducer, model)| add(reducer(column(keys + 1)), keys + 1, model));
    add(Reducer::CountRows, keys + 4, |cells| Some(Cell::count(cells.len())));
    let ids = Field::new("", Type::list(required(Kind::I64)));
    let fold = function(&[&input.fields[keys + 4]], ids, |rows| Outcome::Cells(vec![Cell::Many(rows.concat())]));
    add(Reducer::Fold(fold), keys + 4, |cells| Some(Cell::Many(cells.to_vec())));
    cases
}

fn pivot(input: &Plan, keys: usize, label: usize, values: &[Cell], open: bool, aggregate: Aggregate) -> Plan {
    let names = (0..values.len()).map(|index| format!("v{index}").into()).collect();
    let values = array(&input.fields[label].ty, values.iter());
    input.then(Step::Pivot(Pivot { keys: columns(keys), column: column(label), values, names, open, aggregate }), &STEP)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn aggregates_agree_with_their_models((keys, table) in tables(), conditional: bool) {
        let input = table.plan("c");
        let (aggregates, models): (Vec<_>, Vec<_>) = cases(&input, keys, conditional).into_iter().unzip();
        let reduce = |(key, rows): (Row, Vec<Row>)| [key, models.iter().map(|model| model(&rows)).collect()].concat();
        let expected: Vec<Row> = groups(&table.rows, keys).into_iter().map(reduce).collect();
        assert_gives(&input.then(Step::Aggregate { keys: columns(keys), aggregates }, &STEP), &expected);
    }

    #[test]
    fn a_pivot_aggregates_each_listed_value(
        (keys, table) in tables(),
        conditional: bool,
        case in 0..12usize,
        open: bool,
    ) {
        let (input, label) = (table.plan("c"), keys + 3);
        let labels: Vec<_> = table.rows.iter().rev().map(|row| vec![row[label].clone()]).collect();
        let listed = groups(&labels, 1).into_iter().flat_map(|(label, _)| label);
        let values: Vec<_> = listed.take(if open { 2 } else { usize::MAX }).collect();
        let (aggregate, model) = cases(&input, keys, conditional).swap_remove(case);
        let reduce = |(key, rows): (Row, Vec<Row>)| {
            let with = |value: &Cell| rows.iter().filter(|row| row[label] == *value).cloned().collect::<Vec<_>>();
            key.into_iter().chain(values.iter().map(|value| model(&with(value)))).collect()
        };
        let expected: Vec<Row> = groups(&table.rows, keys).into_iter().map(reduce).collect();
        assert_gives(&pivot(&input, keys, label, &values, open, aggregate), &expected);
    }
}

#[test]
fn an_unlisted_value_fails_and_is_only_in_the_row() {
    let plan =
        pivot(&numbers([1, 2, 77, 88]), 0, 0, &[Cell::Int(1), Cell::Int(2)], false, aggregate(Reducer::CountRows));
    assert_fails(&plan, &["`c0` is not listed", "list it, or end the list in `..`", "(77)"]);
    assert!(!run(&plan, &[], Settings::default()).unwrap_err().message().contains("77"));
}

#[test]
fn a_null_is_not_the_listed_zero() {
    let nulls = input(&[Field::new("c0", optional(Kind::I64))], &[vec![Cell::Null]]);
    assert_fails(&pivot(&nulls, 0, 0, &[Cell::Int(0)], false, aggregate(Reducer::CountRows)), &["(null)"]);
}

#[test]
fn a_value_that_is_listed_twice_is_refused() {
    let values = [Cell::Int(1), Cell::Int(1)];
    assert_fails(&pivot(&numbers([1]), 0, 0, &values, true, aggregate(Reducer::CountRows)), &["twice"]);
}

#[test]
fn a_failing_fold_shows_the_whole_row() {
    let rows: Vec<_> = [(1, 10), (2, 20), (1, 30), (2, 40)].map(|(k, v)| vec![Cell::Int(k), Cell::Int(v)]).into();
    let input = Table { types: vec![required(Kind::I64); 2], rows }.plan("c");
    let fold = function(&[input.field("c1")], Field::new("", required(Kind::I64)), |_| Outcome::Fault(1));
    let step = Step::Aggregate { keys: columns(1), aggregates: vec![aggregate(Reducer::Fold(fold))] };
    assert_fails(&input.then(step, &STEP), &["part failed: it broke", "(1, 30)"]);
}

#[test]
fn a_negative_zero_is_emitted_as_zero() {
    let zeros = Table { types: vec![required(Kind::F64)], rows: vec![vec![Cell::Float(-0.0)], vec![Cell::Float(0.0)]] };
    let min = Step::Aggregate { keys: columns(1), aggregates: vec![aggregate(Reducer::Min(column(0)))] };
    for (step, printed) in
        [(min, "[[Float(0.0), Float(0.0)]]"), (Step::Limit { keys: columns(1), rows: 1 }, "[[Float(0.0)]]")]
    {
        let plan = zeros.plan("c").then(step, &STEP);
        assert_eq!(format!("{:?}", rows_of(&plan, &run(&plan, &[], Settings::default()).unwrap())), printed);
    }
}
