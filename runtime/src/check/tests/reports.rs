//! What a failure shows, and where it says that rows came from.

use super::*;
use crate::plan::{Join, JoinKind, Pivot};

#[test]
fn a_report_pairs_marks_and_traces_rows() {
    let visits = rows![
        browser: ["firefox", "chrome", "safari", "firefox", "opera", "edge"],
        country: ["us", "us", "us", "us", "other", "other"]
    ];
    let aggregate =
        Aggregate { name: "n".into(), reducer: Reducer::CountRows, condition: None, site: site("count()", 37) };
    let (values, names) = (array_of(["us", "other"]).unwrap(), vec!["us".into(), "other".into()]);
    let pivot = Pivot { keys: vec!["browser".into()], column: "country".into(), values, names, open: false, aggregate };
    let kept = visits.named("visits", 10).filtered("browser", |browser: String| browser != "safari");
    let expected =
        rows![browser: ["firefox", "chrome", "safari", "opera"], us: [1_i64, 1, 1, 0], other: [0_i64, 0, 0, 1]];
    let report = fails(&kept.then(Step::Pivot(pivot), site(".pivot(…)", 37)), expected.exactly(), &[]);
    let wanted = r#"t.rs:40: 1 row differs, 1 is missing, 1 is extra (2 match)

            browser    us  other
  expected  "firefox"  1   0        t.rs:51
  actual    "firefox"  2   0        from `visits` lines 11, 14
                       ^
  missing   "safari"   1   0        t.rs:53
            `visits` line 13 was dropped by .filter(…) at t.rs:31
  extra     "edge"     0   1        from `visits` line 16"#;
    assert_eq!(report, wanted, "\n{report}");
}

#[test]
fn a_row_that_is_paired_with_a_stranger_still_names_the_step_that_dropped_it() {
    let plan = rows![k: ["a", "b"], n: [1, 1]].given().filtered("k", |k: String| k == "a");
    fails(&plan, rows![k: ["b"], n: [1]].exactly(), &["1 row differs", "`t` line 12 was dropped by .filter(…)"]);
}

#[test]
fn a_duplicate_too_many_says_so() {
    let plan = rows![n: [1, 1, 7, 7, 7]].given();
    let phrases = ["4 rows are extra (1 matches)", "occurs twice, but expected once; from `t` lines 11, 12", "3 times"];
    fails(&plan, rows![n: [1]].exactly(), &phrases);
}

#[test]
fn rows_are_traced_through_joins_and_renames() {
    let orders = rows![user: [1, 9, 1], total: [10, 20, 30]].named("orders", 10);
    let users = rows![id: [2, 1], name: ["b", "a"]].named("users", 20);
    let join = Join { kind: JoinKind::Inner, keys: vec![("user".into(), "id".into())], condition: None };
    let joined = Plan::new(Step::Join(join), vec![orders, users], site(".join(…)", 38));
    let renamed = vec![("total".into(), Field::new("sum", joined.field("total").ty.clone()))];
    let plan = joined.then(Step::Project(renamed), site(".rename(…)", 39));
    fails(&plan, rows![sum: [10]].exactly(), &["from `orders` line 13; `users` line 22"]);
    fails(&plan, rows![sum: [10, 20, 30]].exactly(), &["`orders` line 12 was dropped by .join(…) at t.rs:38"]);
    let report = fails(&plan, rows![sum: [10, 99, 30]].exactly(), &["1 row is missing"]);
    assert!(!report.contains("dropped"), "{report}");
}

#[test]
fn rows_are_traced_through_a_union_and_a_sort() {
    let both =
        Plan::new(Step::Union, vec![rows![n: [3]].named("a", 10), rows![n: [2, 1]].named("b", 20)], site("", 38));
    let phrases = ["from `b` line 22", "`a` line 11 was dropped by .limit(…)"];
    fails(&both.sorted("n").limited(2), rows![n: [3]].exactly(), &phrases);
}

#[test]
fn a_source_is_found_for_text_that_is_computed_after_the_filter() {
    let agents = rows![agent: ["Firefox/1", "Safari/2", "Opera/3"]].given();
    let browser = per_cell("agent", "browser", |agent: String| agent.split('/').next().unwrap().to_lowercase());
    let plan = agents.filtered("agent", |agent: String| agent.ends_with('1')).mapped(browser);
    fails(&plan, rows![browser: ["firefox", "safari"]].exactly(), &["`t` line 12 was dropped"]);
}

#[test]
fn a_report_is_bounded() {
    let plan = rows![id: 0..12_000, n: 0..12_000].given();
    let phrases = ["11000 rows differ, 1000 are extra (0 match)", "and 10990 more differing rows"];
    let report = fails(&plan, rows![id: 0..11_000, n: -11_000..0].exactly(), &phrases);
    assert!(report.lines().count() < 50, "{report}");
}

#[test]
fn a_long_cell_is_cut_around_its_first_difference() {
    let text = |middle: &str| format!("{}{middle}{}", "a".repeat(5000), "z".repeat(5000));
    let report = fails(&rows![text: [text("X")]].given(), rows![text: [text("Y")]].exactly(), &["…aaaa", "zzz…"]);
    let place = |mark| report.lines().find_map(|line| line.chars().position(|c| c == mark));
    assert!(report.len() < 400 && place('^') == place('X') && place('^') == place('Y'), "{report}");
}

#[test]
fn a_wide_table_keeps_its_key_and_what_differs() {
    let wide =
        |odd| Rows((0..60).map(|at| column(&format!("column_{at}"), [if at == 50 { odd } else { at }])).collect());
    let report = fails(&wide(1).given(), wide(2).exactly(), &["column_0 ", "column_50", "columns not shown"]);
    assert!(report.lines().all(|line| line.len() < 140), "{report}");
}

#[test]
fn cells_are_escaped_and_aligned_by_their_width_on_screen() {
    let plan = rows![name: ["日本", "\x1b[2J\u{200b}\u{3164}"], n: [1, 2]].given();
    let report = fails(&plan, rows![].exactly(), &[r#""\u{1b}[2J\u{200b}\u{3164}"  2"#]);
    assert!(report.contains(&format!("\"日本\"{}1", " ".repeat(23))), "{report}");
}
