//! Tables that are large enough to be spread over threads.

use pipeline_test::prelude::*;

use crate::support::failure;

const ROWS: i64 = 40_000;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Event {
    id: i64,
    user: String,
}

fn events() -> Vec<Event> {
    (0..ROWS).map(|id| Event { id, user: format!("user number {}", id % 4) }).collect()
}

pipeline! {
    fn of_users(t: { user: String }, users: &[String]) -> { .. } { t.filter(|user| users.iter().any(|one| one == user)) }

    fn checked(t: { id: i64 }) -> { n: i64 } { t.assert(|id| id % 15_000 != 14_999, "no bad id").agg(n = count()) }
}

pipeline_test! {
    test groups_joins_and_sorts {
        given t: Event = rows(events());
        flow totals = t.group_by(user).agg(n = count(), total = sum(id));
        expect t.join(totals, user).sort_by(desc(id)).limit(2) == [
            (id,    user,            n,     total),
            (39999, "user number 3", 10000, 200_010_000),
            (39998, "user number 2", 10000, 200_000_000),
        ];
    }

    #[should_panic]
    test many_differences {
        given t: Event = rows(events());
        expect t.map(id = |id| if id % 100 == 7 { -id } else { id }) == t;
    }
}

#[test]
fn the_report_is_bounded() {
    let message = failure(many_differences);
    assert!(message.contains("(39600 match)") && message.lines().count() < 100, "{message}");
}

#[test]
fn no_row_is_lost_between_threads() {
    let mut kept = of_users(events(), &["user number 0".into(), "user number 2".into()]).rows::<Event>().unwrap();
    kept.sort_by_key(|event| event.id);
    assert!(kept.into_iter().eq(events().into_iter().step_by(2)));
}

#[test]
fn the_first_failing_row_is_the_one_shown() {
    let error = checked(events()).batches().unwrap_err().to_string();
    assert!(error.contains("no bad id") && error.contains("14999"), "{error}");
}
