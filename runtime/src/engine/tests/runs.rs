//! Whole plans: their shape, their bindings, and threads.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{BooleanArray, ListArray};
use arrow_buffer::{BooleanBuffer, OffsetBuffer};

use super::model::{self, Cell};
use super::plans::*;
use crate::columns::{Batch, Field, Kind, Type, array_of};
use crate::engine::flow::check_size;
use crate::engine::keys::{NONE, WordTable};
use crate::engine::{Settings, run, threads};
use crate::plan::{
    Aggregate, Arguments, Computed, Function, Join, JoinKind, OnError, Plan, Reducer, RowFault, SortKey, Step,
};

/// The thread that each row was seen on.
type Sightings = Arc<Mutex<Vec<ThreadId>>>;

/// Passes its input on, unless `c0` has a value for which it `fails`.
fn watched(input: &Plan, seen: &Sightings, fails: fn(i64) -> bool) -> Plan {
    let seen = Arc::clone(seen);
    let body = Arc::new(move |arguments: Arguments<'_>| {
        seen.lock().unwrap().extend(vec![thread::current().id(); arguments.rows]);
        match arguments.columns[0].as_primitive::<Int64Type>().values().iter().position(|&value| fails(value)) {
            None => Ok(Computed::default()),
            row => Err(RowFault::new(row, "it broke")),
        }
    });
    let functions = vec![Function::new(&PART, columns(1), Vec::new(), body)];
    input.then(Step::Map { functions, on_error: OnError::Fail }, &STEP)
}

fn semi_join(left: &Plan, right: &Plan) -> Plan {
    let join = Join { kind: JoinKind::Semi, keys: vec![(column(0), column(0))], condition: None };
    Plan::new(Step::Join(join), vec![left.clone(), right.clone()], &STEP)
}

#[test]
fn a_shared_node_is_computed_once_and_a_small_table_on_the_callers_thread() {
    let seen = Sightings::default();
    let diamonds = (0..64).fold(watched(&numbers(0..6), &seen, |_| false), |plan, _| semi_join(&plan, &plan));
    let batches = run(&diamonds, &[], Settings { batch_rows: 2, partitions: Some(3) }).unwrap();
    assert_eq!(rows_of(&diamonds, &batches), number_rows(0..6));
    assert_eq!(*seen.lock().unwrap(), [thread::current().id(); 6]);
}

#[test]
fn a_long_chain_needs_little_stack() {
    let (seen, start) = (Sightings::default(), numbers(0..3));
    let link = |plan, n| if n % 2 == 0 { watched(&plan, &seen, |_| false) } else { semi_join(&plan, &start) };
    let chain = (0..1000).fold(start.clone(), link);
    let batches = thread::scope(|scope| {
        let small = thread::Builder::new().stack_size(128 << 10);
        small.spawn_scoped(scope, || run(&chain, &[], Settings::default())).unwrap().join().unwrap()
    });
    assert_eq!(rows_of(&chain, &batches.unwrap()), number_rows(0..3));
}

#[test]
fn a_binding_replaces_a_node_and_all_that_feeds_it() {
    let failing = watched(&numbers(0..3), &Sightings::default(), |_| true);
    let plan = failing.then(Step::Reverse, &STEP);
    let binding = (failing.id(), vec![model::batch(&failing.fields, &number_rows([8, 9]))]);
    assert_eq!(rows_of(&plan, &run(&plan, &[binding], Settings::default()).unwrap()), number_rows([9, 8]));
}

const ROWS: i64 = 3 * (threads::LARGE as i64 - 1000);

/// Scattered over the whole range of `i64`, and each of them three times.
fn scattered(row: i64) -> i64 {
    (row % (ROWS / 3)).wrapping_mul(0x5851_F42D_4C95_7F2D)
}

/// The row's number, a scattered key, and the number's parity.
fn large_input() -> Plan {
    let values: [fn(i64) -> i64; 3] = [|row| row, scattered, |row| row % 2];
    let columns = values.map(|value| array_of((0..ROWS).map(value)).unwrap()).into();
    let fields = (0..3).map(|index| Field::new(column(index), required(Kind::I64))).collect();
    Plan::new(Step::Input { fields, batches: [Batch { columns, rows: ROWS as usize }].into() }, Vec::new(), &STEP)
}

fn in_three_parts(plan: &Plan) -> Batch {
    Batch::concat(&plan.fields, &run(plan, &[], Settings { partitions: Some(3), ..Settings::default() }).unwrap())
}

#[test]
fn a_large_table_is_grouped_in_first_seen_order() {
    let input = large_input();
    let first = Aggregate { name: "first".into(), ..aggregate(Reducer::First(column(0))) };
    let median = Aggregate { name: "median".into(), ..aggregate(Reducer::Median(column(0))) };
    let aggregates = vec![first, aggregate(Reducer::Sum(column(0))), median];
    let plan = semi_join(&input, &input).then(Step::Aggregate { keys: vec![column(1)], aggregates }, &STEP);
    let sum = |first: i64| (first..ROWS).step_by(ROWS as usize / 3).sum::<i64>();
    let row = |first: i64| {
        let integers = [scattered(first), first, sum(first)].map(|value| Cell::Int(value.into()));
        [&integers[..], &[Cell::Float((first + ROWS / 3) as f64)]].concat()
    };
    assert_eq!(model::rows(&plan.fields, &in_three_parts(&plan)), (0..ROWS / 3).map(row).collect::<Vec<_>>());
}

#[test]
fn a_large_sort_on_a_first_key_of_one_value_is_shared_and_stable() {
    let input = large_input();
    let zero = crate::flow::constant(&STEP, Field::new("zero", required(Kind::I64)), array_of([0_i64]).unwrap());
    let keys = ["zero".into(), column(1)].map(|column| SortKey { column, descending: false });
    let plan = input.then(Step::Map { functions: vec![zero], on_error: OnError::Fail }, &STEP);
    let mut expected: Vec<_> = (0..ROWS).collect();
    expected.sort_by_cached_key(|&row| scattered(row));
    let sorted = in_three_parts(&plan.then(Step::Sort(keys.into()), &STEP));
    assert_eq!(sorted.columns[0].as_primitive::<Int64Type>().values()[..], expected);
}

/// A table whose every row is one list of 2^26 items.
fn long_lists(rows: usize) -> Plan {
    let (item, items) = (required(Kind::Bool), BooleanArray::new(BooleanBuffer::new_unset(1 << 26), None));
    let list = ListArray::new(item.item_storage(), OffsetBuffer::from_lengths([1 << 26]), Arc::new(items), None);
    let batches = vec![Batch { columns: vec![Arc::new(list)], rows: 1 }; rows].into();
    Plan::new(Step::Input { fields: [Field::new("list", Type::list(item))].into(), batches }, Vec::new(), &STEP)
}

#[test]
fn more_list_items_than_can_be_numbered_are_refused() {
    let cross = |inputs| {
        Plan::new(Step::Join(Join { kind: JoinKind::Inner, keys: Vec::new(), condition: None }), inputs, &STEP)
    };
    let unpivot = |copies: usize, listed: Vec<_>| {
        let lists = long_lists(1);
        let copy = |index| ("list".into(), Field::new(column(index), lists.fields[0].ty.clone()));
        let wide = lists.then(Step::Project((0..copies).map(copy).collect()), &STEP);
        wide.then(Step::Unpivot { columns: listed, label: "label".into(), value: "value".into() }, &STEP)
    };
    let plans = [
        unpivot(32, columns(32)),
        unpivot(33, columns(32)),
        long_lists(32).then(Step::Sort(Vec::new()), &STEP),
        cross(vec![numbers(0..1), long_lists(32)]),
        cross(vec![long_lists(1), numbers(0..32)]),
        cross(vec![numbers(0..99), long_lists(1)]),
    ];
    for plan in plans {
        let error = run(&plan, &[], Settings::default()).unwrap_err().to_string();
        assert!(error.contains("over 2^31 items"), "{error}");
    }
}

#[test]
fn a_large_sort_is_stable() {
    let keys = [(2, true), (1, false)].map(|(key, descending)| SortKey { column: column(key), descending });
    let mut expected: Vec<_> = (0..ROWS).collect();
    expected.sort_by_cached_key(|&row| (-(row % 2), scattered(row)));
    let sorted = in_three_parts(&large_input().then(Step::Sort(keys.into()), &STEP));
    assert_eq!(sorted.columns[0].as_primitive::<Int64Type>().values()[..], expected);
}

#[test]
fn threads_report_the_earliest_failure_with_its_whole_row() {
    let seen = Sightings::default();
    let failing = watched(&large_input(), &seen, |row| row >= ROWS / 2 - 1);
    let plan =
        failing.then(Step::Aggregate { keys: Vec::new(), aggregates: vec![aggregate(Reducer::CountRows)] }, &STEP);
    let error = run(&plan, &[], Settings::default()).unwrap_err().to_string();
    assert!(error.contains(&format!("({}, {},", ROWS / 2 - 1, scattered(ROWS / 2 - 1))), "{error}");
}

#[test]
fn work_is_spread_over_every_core() {
    let together = std::sync::Barrier::new(threads::cores());
    let meet = |item: usize| (together.wait(), item, thread::current().id());
    let results = threads::map((0..threads::cores()).collect(), &meet);
    assert!(results.iter().map(|result| result.1).eq(0..threads::cores()));
    assert_eq!(results.iter().map(|result| result.2).collect::<HashSet<_>>().len(), threads::cores());
}

#[test]
fn keys_keep_their_numbers_however_they_are_spread() {
    let spreads: [fn(u64) -> u64; 5] = [
        // Multiples of a Fibonacci number are the worst case of a multiplicative hash.
        |n| n * 102_334_155,
        |n| 3 * n,
        |n| u64::MAX - n,
        |n| 2000u64.wrapping_sub(n),
        |n| if n == 100 { 30_000 } else { n },
    ];
    for (key, width) in spreads.into_iter().flat_map(|key| [(key, 1), (key, 5)]) {
        let words: Vec<_> = (0..=9000).flat_map(|n| vec![key(n); width]).collect();
        let (mut table, mut inserted, mut found) = (WordTable::new(width, 4), vec![0; 9000], vec![0; 9001]);
        table.insert_all(&words, &mut inserted);
        table.find_all(&words, &mut found);
        assert!(inserted.into_iter().eq(0..9000) && found.into_iter().eq((0..9000).chain([NONE])));
        assert_eq!((table.insert(&words[..width]), table.len()), (0, 9000));
    }
}

#[test]
fn more_rows_than_can_be_numbered_are_refused() {
    let rows = Batch { columns: Vec::new(), rows: 1 << 32 };
    let input = Plan::new(Step::Input { fields: [].into(), batches: [rows].into() }, Vec::new(), &STEP);
    assert_fails(&input.then(Step::Sort(Vec::new()), &STEP), &["at most 4294967295 rows"]);
    assert!(check_size(&input, u32::MAX as usize).is_ok());
}
