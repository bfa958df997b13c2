//! The plan as text.

use pipeline_test::prelude::*;

#[derive(Schema)]
struct Row {
    id: i64,
    #[schema(decimal(5, 2))]
    price: Decimal,
}

const ROWS: [Row; 0] = [];

pipeline! {
    fn positive(t: { id: i64 }) -> { .. } { t.filter(|id| id > 0) }

    fn twice(t: { id: i64 }) -> { .. } { t.pipe(positive).pipe(positive) }

    fn diamond(t: { id: i64 }) -> { id: i64, n: i64 } {
        flow shared = t.sort_by(desc(id)).limit(3);
        flow counts = shared.group_by(id).agg(n = count().filter(|id| id > 1));
        shared.join(counts, id)
    }

    fn checked(t: { id: i64 }) -> { id: i64 } { t.assert(|id| id > 0, "positive").map(id = 1) }

    fn merged(a: { id: i64 }, b: { id: i64 }) -> { id: i64 } { a.union(b) }
}

/// Each line without its place and its columns.
fn steps<S>(table: &Table<S>) -> Vec<String> {
    table.plan().unwrap().lines().map(|line| line.split(file!()).next().unwrap().trim().to_string()).collect()
}

#[test]
fn each_call_has_its_own_lines() {
    assert_eq!(
        steps(&twice(ROWS)),
        ["#1 = twice(t)", "#2 = #1 .filter(…)", "#3 = #2 .filter(…)", "#4 = #3 end of twice"]
    );
    assert_eq!(
        steps(&merged(merged(ROWS, ROWS), ROWS)),
        ["#1 = merged(a)", "#2 = merged(b)", "#3 = #1, #2 .union(…)", "#4 = merged(b)", "#5 = #3, #4 .union(…)"]
    );
}

#[test]
fn a_shared_flow_stands_once() {
    let expected = [
        "#1 = diamond(t)",
        "#2 = #1 .sort_by(…) by desc(id)",
        "#3 = #2 .limit(…) first 3",
        "#4 = #3 .agg(…) per id",
        "#5 = #3, #4 .join(…) on id == id",
    ];
    assert_eq!(steps(&diamond(ROWS)), expected);
}

#[test]
fn a_line_has_its_place_and_its_columns() {
    let plan = diamond(ROWS).plan().unwrap();
    let written_at = include_str!("plan_text.rs").lines().position(|line| line.contains("shared.join")).unwrap() + 1;
    assert!(plan.ends_with(&format!("{}:{written_at}  id: i64, n: i64\n", file!())), "{plan}");
}

#[test]
fn a_step_that_rejects_rows_has_a_line() {
    assert_eq!(steps(&checked(ROWS)), ["#1 = checked(t)", "#2 = #1 .assert(…)", "#3 = #2 .map(…)"]);
}
