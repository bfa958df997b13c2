use std::cmp::Ordering;

use proptest::prelude::*;

use super::generate::{Table, any_type, keyed_table, seeded, table};
use super::model::{Cell, Row, groups};
use super::plans::*;
use crate::columns::{Field, Kind};
use crate::plan::{Plan, Reducer, SortKey, Step, Window};

fn only_keys() -> impl Strategy<Value = (usize, Table)> {
    keyed_table(Just(Vec::new()))
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn sort_is_stable_with_nulls_last((keys, table) in only_keys(), descending: [bool; 2], rows in 0..4usize) {
        let sort_keys = (0..keys).map(|key| SortKey { column: column(key), descending: descending[key] }).collect();
        let by_key = |a: &Row, b: &Row, key: usize| a[key].compare(&b[key], descending[key]);
        let mut sorted = table.rows.clone();
        sorted.sort_by(|a, b| (0..keys).fold(Ordering::Equal, |order, key| order.then(by_key(a, b, key))));
        let plan = table.plan("c").then(Step::Sort(sort_keys), &STEP);
        assert_gives(&plan, &sorted);

        // A first key that is in order says nothing of the second.
        for sorted_by in [1, 2].map(|count| keys.min(count)) {
            let mut rows = table.rows.clone();
            rows.sort_by(|a, b| (0..sorted_by).fold(Ordering::Equal, |order, key| order.then(by_key(a, b, key))));
            let Step::Sort(sort_keys) = &plan.step else { unreachable!() };
            assert_gives(&Table { rows, ..table.clone() }.plan("c").then(Step::Sort(sort_keys.clone()), &STEP), &sorted);
        }

        let top = plan.then(Step::Limit { keys: Vec::new(), rows }, &STEP);
        let first = &sorted[..rows.min(sorted.len())];
        assert_gives(&top, first);
        assert_gives(&Plan::new(Step::Union, vec![top.clone(), plan.clone()], &STEP), &[first, &sorted].concat());
        assert_gives(&Plan::new(Step::Union, vec![plan, top], &STEP), &[&sorted, first].concat());
    }

    #[test]
    fn a_limit_after_a_sort_keeps_the_best_rows_of_each_key(
        (keys, table) in keyed_table(any_type().prop_map(|ty| vec![ty])),
        descending: bool,
        rows in 0..4usize,
    ) {
        let mut sorted = table.rows.clone();
        sorted.sort_by(|a, b| a[keys].compare(&b[keys], descending));
        let mut kept: Vec<_> = groups(&sorted, keys).into_iter().flat_map(|(_, all)| all.into_iter().take(rows)).collect();
        kept.sort_by_key(|row| sorted.iter().position(|other| other[keys + 1] == row[keys + 1]));
        let plan = table.plan("c").then(Step::Sort(vec![SortKey { column: column(keys), descending }]), &STEP);
        assert_gives(&plan.then(Step::Limit { keys: columns(keys), rows }, &STEP), &kept);
    }

    #[test]
    fn a_sort_by_a_copy_of_a_column_gives_both(values in proptest::collection::vec(-40..40i128, 0..100)) {
        let input = numbers(values.clone());
        let copies = ["c0", "copy"].map(|name| (column(0), Field::new(name, required(Kind::I64))));
        let sort = Step::Sort(vec![SortKey { column: "copy".into(), descending: false }]);
        let mut sorted = values;
        sorted.sort_unstable();
        let expected: Vec<_> = sorted.into_iter().map(|value| vec![Cell::Int(value); 2]).collect();
        assert_gives(&input.then(Step::Project(copies.into()), &STEP).then(sort, &STEP), &expected);
    }

    #[test]
    fn limit_keeps_the_first_rows_of_each_key((keys, table) in only_keys(), rows in 0..4usize) {
        let firsts = groups(&table.rows, keys).into_iter().flat_map(|(_, all)| all.into_iter().take(rows));
        let mut kept: Vec<_> = firsts.collect();
        kept.sort_by_key(|row| row[keys].int());
        assert_gives(&table.plan("c").then(Step::Limit { keys: columns(keys), rows }, &STEP), &kept);
    }

    #[test]
    fn union_and_reverse_keep_every_row(table in any_type().prop_flat_map(|ty| table(vec![ty]))) {
        let input = table.plan("c");
        let plan = Plan::new(Step::Union, vec![input.then(Step::Reverse, &STEP), input], &STEP);
        assert_gives(&plan, &table.rows.iter().rev().chain(&table.rows).cloned().collect::<Vec<_>>());
    }

    #[test]
    fn over_adds_values_from_the_group(
        (keys, table) in keyed_table(any_type().prop_map(|ty| vec![ty])),
        by in -3..4isize,
    ) {
        let (input, value, id) = (table.plan("c"), keys, keys + 1);
        let running = |rows: &[Row], at: usize| Cell::Int(rows.iter().map(|row| row[at].int()).sum());
        let scan = function(&[&input.fields[id]], Field::new("running", required(Kind::I64)), move |rows| {
            Outcome::Cells((1..=rows.len()).map(|end| running(&rows[..end], 0)).collect())
        });
        let windows = vec![
            Window::Number("number".into()),
            Window::Shift { name: column(value), column: column(value), by },
            Window::Scan(scan),
            Window::Aggregate(aggregate(Reducer::Sum(column(id)))),
        ];
        let mut expected = table.rows.clone();
        for (_, rows) in groups(&table.rows, keys) {
            for (index, row) in rows.iter().enumerate() {
                let row = &mut expected[row[id].int() as usize];
                let other = index.checked_add_signed(by).and_then(|other| rows.get(other));
                row[value] = other.map_or(Cell::Null, |other| other[value].clone());
                row.extend([Cell::count(index + 1), running(&rows[..=index], id), running(&rows, id)]);
            }
        }
        assert_gives(&input.then(Step::Over { keys: columns(keys), columns: windows }, &STEP), &expected);
    }
}

#[test]
fn a_limit_does_not_hide_a_failing_row() {
    let input = numbers(0..9);
    let breaks = of_number(input.field("c0"), "c0", |n| if n == 8 { Outcome::Fault(0) } else { number(n) });
    let plan = input.then(Step::FlatMap(breaks), &STEP).then(Step::Limit { keys: Vec::new(), rows: 0 }, &STEP);
    assert_fails(&plan, &["it broke", "(8)"]);
}

#[test]
fn text_sorts_by_every_byte_and_then_by_length() {
    let text = |length: usize, last: &str| vec![Cell::Text(format!("{}{last}", "a".repeat(length)))];
    let mut rows: Vec<_> = (0..24).flat_map(|length| ["b", "\0", "", "A"].map(|last| text(length, last))).collect();
    let input = Table { types: vec![required(Kind::String)], rows: rows.clone() }.plan("c");
    rows.sort_by(|a, b| a[0].compare(&b[0], false));
    assert_gives(&input.then(Step::Sort(vec![SortKey { column: column(0), descending: false }]), &STEP), &rows);
}
