//! Each form of `expect`.

use super::*;

#[test]
fn a_sorted_flow_must_match_in_order_ties_aside() {
    let plan = rows![k: [2, 1, 1], v: ["c", "a", "b"]].given().sorted("k");
    passes(&plan, rows![v: ["a", "b", "c"]].exactly());
    passes(&plan, rows![v: ["b", "a", "c"]].exactly());
    fails(&plan, rows![v: ["a", "c", "b"]].exactly(), &["wrong order", "row 2"]);
    fails(&plan, rows![v: ["c", "a", "x"]].exactly(), &["1 row differs (2 match)"]);
}

#[test]
fn in_order_needs_a_sort() {
    let rows = rows![n: [1, 2]];
    let (plan, expected) = (rows.clone().given(), || rows.clone().written());
    fails(&plan, Expectation::Equals(expected(), in_order()), &["add `.sort_by(…)`"]);
    fails(&plan, Expectation::Contains(expected(), in_order()), &["add `.sort_by(…)`"]);
    fails(&plan.sorted("n"), Expectation::EqualsFlow(plan.clone(), in_order()), &["the right flow has none"]);
    passes(&plan.sorted("n"), Expectation::Equals(expected(), in_order()));
}

#[test]
fn two_flows_are_compared_in_the_order_that_both_have() {
    let plan = rows![up: [1, 2, 3], down: [3, 2, 1], coarse: [1, 1, 2]].given();
    let same_as = |other| Expectation::EqualsFlow(other, Rules::default());
    passes(&plan.sorted("down"), same_as(plan.clone()));
    passes(&plan.sorted("down").sorted("coarse"), same_as(plan.sorted("up")));
    fails(&plan.sorted("down"), same_as(plan.sorted("up")), &["wrong order"]);
    fails(&plan, same_as(plan.filtered("up", |up: i32| up < 3)), &["1 row is extra", "from `t` line 13"]);
}

#[test]
fn contains_counts_rows_and_minds_order_only_when_asked() {
    let plan = rows![k: [1, 2, 2, 3], v: ["a", "b", "c", "d"]].given().sorted("k");
    let contains = |values: &[&str], rules| Expectation::Contains(rows![v: values].written(), rules);
    passes(&plan, contains(&["d", "a"], Rules::default()));
    passes(&plan, contains(&["c", "b", "d"], in_order()));
    fails(&plan, contains(&["d", "a"], in_order()), &["wrong order"]);
    let report = fails(&plan, contains(&["a", "a"], Rules::default()), &["expected twice, but occurs once"]);
    assert!(!report.contains("extra"), "{report}");
}

#[test]
fn a_check_that_saw_no_rows_does_not_pass() {
    let (plan, nothing) = (rows![n: [1]].given(), &["proves nothing"]);
    let empty = plan.filtered("n", |n: i32| n > 1);
    fails(&empty, Expectation::All(per_cell("n", "#ok", |n: i32| n > 0)), nothing);
    fails(&empty, Expectation::Unique(vec!["n".into()]), nothing);
    fails(&empty, Expectation::EqualsFlow(empty.clone(), Rules::default()), nothing);
    fails(&plan, Expectation::Contains(rows![].written(), Rules::default()), nothing);
}

#[test]
fn all_shows_the_rows_that_break_it() {
    let plan = rows![n: [5, -7, 6]].given();
    passes(&plan, Expectation::All(per_cell("n", "#ok", |n: i32| n != 0)));
    let report = fails(&plan, Expectation::All(per_cell("n", "#ok", |n: i32| n > 0)), &[]);
    assert_eq!(report, "t.rs:40: `all` is false for 1 of 3 rows\n\n  n\n  -7    from `t` line 12");
}

#[test]
fn unique_goes_by_keys() {
    let unique = || Expectation::Unique(vec!["x".into()]);
    passes(&rows![x: [None, Some(0.0), Some(f64::NAN), Some(0.3), Some(0.1 + 0.2)]].given(), unique());
    for pair in [[None, None], [Some(0.0), Some(-0.0)], [Some(f64::NAN), Some(-f64::NAN)]] {
        fails(&rows![x: pair].given(), unique(), &["1 key occurs more than once", "line 11", "line 12"]);
    }
}

#[test]
fn satisfies_shows_the_table() {
    let plan = rows![n: [77, 88]].given();
    let has = |count| Expectation::Satisfies(over_column("n", "#ok", move |n: Vec<i32>| Ok(vec![n.len() == count])));
    passes(&plan, has(2));
    fails(&plan, has(3), &["`satisfies` is false", "77", "88"]);
    let panics = |_: Vec<i32>| Err::<Vec<bool>, _>(RowFault::new(None, "out of bounds"));
    fails(&plan, Expectation::Satisfies(over_column("n", "#ok", panics)), &["out of bounds", "77"]);
}

#[test]
fn fails_needs_the_text_in_the_message_of_a_step() {
    let plan = rows![name: ["overflow"]].given();
    let fault = |_: Vec<String>| Err::<Vec<bool>, _>(RowFault::new(Some(0), "bad name"));
    let broken = plan.mapped(over_column("name", "ok", fault));
    passes(&broken, Expectation::Fails("bad".into()));
    passes(&plan, Expectation::Succeeds);
    fails(&broken, Expectation::Fails("overflow".into()), &["bad name"]);
    fails(&plan, Expectation::Fails(String::new()), &["succeeded with 1 row"]);
    for other in [Expectation::Succeeds, rows![].exactly(), Expectation::Unique(vec!["name".into()])] {
        fails(&broken, other, &["the flow failed", "bad name"]);
    }
}

#[test]
fn hidden_columns_take_no_part() {
    let with_hidden = |value| Rows(vec![column("n", [1]), column("n#1", [value])]).given();
    passes(&with_hidden(1), Expectation::EqualsFlow(with_hidden(2), Rules::default()));
    assert!(!fails(&with_hidden(1), rows![].exactly(), &[]).contains('#'));
}

#[test]
fn bindings_replace_the_rows_of_an_input_in_reruns_too() {
    let input = rows![n: [1, 1]].given();
    let check = Check::new(site("expect", 40), input.limited(1), rows![n: [1]].exactly(), false);
    let report_with = |values: [i32; 2]| {
        let bindings = [(input.id(), vec![rows![n: values].split().1])];
        check.report(&check.evaluate(&bindings), &bindings)
    };
    assert_eq!(report_with([1, 1]), "t.rs:40: passed");
    assert!(report_with([1, 2]).contains("depends on row order"));
    assert!(report_with([2, 2]).contains("from `t` row 1"));
}

#[test]
fn a_failure_says_which_rows_matched_and_which_were_paired() {
    let expected = rows![k: ["b", "a"], n: [9, 1]].exactly();
    let check = Check::new(site("expect", 40), rows![k: ["a", "b", "c"], n: [1, 2, 3]].given(), expected, false);
    let Verdict::Failed(failure) = check.evaluate(&[]) else { panic!("the check passed") };
    let Alignment { actual, matching, diff, .. } = check.alignment(&failure).unwrap();
    assert_eq!((actual.rows, matching.actual_of(0), matching.actual_of(1)), (3, None, Some(0)));
    assert_eq!((diff.near, &diff.extra[0].rows), (vec![(0, 1)], &vec![2]));
}
