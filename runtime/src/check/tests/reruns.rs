//! Results that hold only in the order, or the batches, in which the rows were written.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::plan::Window;

const ORDER: &str = "depends on row order";

fn first(column: &str) -> Reducer {
    Reducer::First(column.into())
}

#[test]
fn a_limit_needs_a_sort_without_ties() {
    let plan = rows![k: [1, 1, 2], n: [1, 2, 3]].given();
    let one = || rows![n: [1]].exactly();
    passes(&plan.sorted("n").limited(1), one());
    let culprit = "`.limit(…)` at t.rs:33";
    fails(
        &plan.limited(1),
        one(),
        &[ORDER, culprit, "Put a `.sort_by(…)` before it", "#[keep_order]", "1 row differs"],
    );
    fails(&plan.sorted("k").limited(1), one(), &[ORDER, culprit, "breaks the ties"]);
}

#[test]
fn the_aggregate_at_fault_is_named() {
    let aggregates = vec![("unused", first("a")), ("steady", first("k")), ("shaky", first("a"))];
    let plan = rows![k: [1, 1, 2], a: [1, 2, 3]].given().grouped(&["k"], aggregates);
    passes(&plan, rows![steady: [1, 2]].exactly());
    fails(&plan, rows![steady: [1, 2], shaky: [1, 3]].exactly(), &[ORDER, "`shaky` at t.rs:35"]);
}

#[test]
fn a_window_that_numbers_unsorted_rows_is_named() {
    let number = |plan: &Plan| {
        plan.then(Step::Over { keys: Vec::new(), columns: vec![Window::Number("rank".into())] }, site(".over(…)", 36))
    };
    let (plan, expected) = (rows![n: [5, 6]].given(), rows![n: [5, 6], rank: [1_i64, 2]]);
    passes(&number(&plan.sorted("n")), expected.clone().exactly());
    fails(&number(&plan), expected.exactly(), &[ORDER, "`rank` in `.over(…)` at t.rs:36"]);
}

#[test]
fn two_reversals_do_not_cancel() {
    let plan = rows![n: [1, 2]].given().limited(2).grouped(&[], vec![("n", first("n"))]);
    fails(&plan, rows![n: [1]].exactly(), &[ORDER]);
}

#[test]
fn two_flows_do_not_agree_by_flipping_together() {
    let plan = rows![n: [1, 2]].given();
    fails(&plan.limited(1), Expectation::EqualsFlow(plan.limited(1), Rules::default()), &[ORDER]);
    let shared = plan.limited(1);
    passes(&shared, Expectation::EqualsFlow(shared.clone(), Rules::default()));
}

#[test]
fn rows_that_read_the_same_backwards_are_shuffled() {
    for reducer in [first("n"), Reducer::Last("n".into())] {
        for values in [&[1, 2, 1][..], &[1, 1, 2, 1, 1]] {
            let plan = rows![n: values].given().grouped(&[], vec![("end", reducer.clone())]);
            fails(&plan, rows![end: [1]].exactly(), &[ORDER, "shuffled", "`end` at t.rs:35"]);
        }
    }
}

#[test]
fn satisfies_gets_its_rows_in_other_orders() {
    let starts_with_one = || Expectation::Satisfies(over_column("n", "#ok", |n: Vec<i32>| Ok(vec![n[0] == 1])));
    let plan = rows![n: [1, 2]].given();
    passes(&plan.sorted("n"), starts_with_one());
    fails(&plan, starts_with_one(), &[ORDER, "before `satisfies`"]);
    assert_eq!(outcome(&plan, starts_with_one(), true), None);
}

#[test]
fn keep_order_holds_only_as_far_as_the_order_of_the_input_does() {
    let plan = rows![n: [1, 2, 3]].given();
    assert_eq!(outcome(&plan.limited(1), rows![n: [1]].exactly(), true), None);
    let report = outcome(&plan.grouped(&["n"], Vec::new()).limited(1), rows![n: [1]].exactly(), true).unwrap();
    assert!(report.contains(ORDER) && report.contains("does not reach past"), "{report}");
}

#[test]
fn a_step_that_sees_its_batches_is_caught_even_with_keep_order() {
    let batch_size = over_column("n", "size", |n: Vec<i32>| Ok(vec![n.len(); n.len()]));
    let plan = rows![n: [1, 2]].given().mapped(batch_size);
    for keep_order in [false, true] {
        let report = outcome(&plan, rows![size: [2_i64, 2]].exactly(), keep_order).unwrap();
        assert!(report.contains("`.map(…)` at t.rs:30 depends on how the rows are cut into batches"), "{report}");
    }
}

#[test]
fn seeing_rows_in_one_order_only_is_no_pass() {
    let plan = rows![n: [1, 2]].given().limited(1).filtered("n", |n: i32| n == 1);
    fails(&plan, Expectation::Unique(vec!["n".into()]), &[ORDER, "proves nothing"]);
}

#[test]
fn a_passing_check_calls_a_closure_on_few_batches() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let counted = |n: Vec<i32>| {
        CALLS.fetch_add(1, Ordering::Relaxed);
        Ok(n)
    };
    passes(&rows![n: 0..5000].given().mapped(over_column("n", "n", counted)), rows![n: 0..5000].exactly());
    assert!((2..20).contains(&CALLS.load(Ordering::Relaxed)));
}
