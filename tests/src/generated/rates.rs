//! How many of the planted bugs are found, by `any(…)` and by proptest's plain rows.

use std::cell::{Cell, RefCell};
use std::panic::catch_unwind;

use pipeline_test::prelude::*;
use pipeline_test::proptest::collection::vec;
use pipeline_test::proptest::strategy::{Strategy, ValueTree};
use pipeline_test::proptest::test_runner::{Config, RngSeed, TestRunner};
use pipeline_test::proptest::{arbitrary::any, prop_compose};

use super::planted::{BUGS, Event, User};

const SEEDS: u64 = 20;

pub struct Bug {
    pub name: &'static str,
    /// Runs every generated case.
    pub generated: fn(),
    /// Runs one case of plain rows.
    pub plain: fn(),
}

thread_local! {
    static SEED: Cell<u64> = const { Cell::new(0) };
    static PLAIN_CASE: RefCell<(Vec<Event>, Vec<User>)> = RefCell::default();
}

pub fn seed() -> u64 {
    SEED.get()
}

/// The report, if `test` finds its bug. Seeing no rows is no find.
fn find(test: fn()) -> Option<String> {
    let report = *catch_unwind(test).err()?.downcast::<String>().expect("a report is text");
    (!report.contains("proves nothing")).then_some(report)
}

/// How many rows the `given` statements of a report have in all.
fn given_rows(report: &str) -> usize {
    let tables = report.split("    given ").skip(1);
    tables.map(|table| table.lines().take_while(|line| *line != "    ];").count() - 2).sum()
}

#[test]
fn on_each_seed_95_percent_are_found_and_shrink_to_three_rows() {
    let mut rates = Vec::new();
    for seed in 0..SEEDS {
        SEED.set(seed);
        let rows = |bug: &Bug| find(bug.generated).map(|report| given_rows(&report));
        let missed: Vec<_> =
            BUGS.iter().map(|bug| (bug.name, rows(bug))).filter(|(_, rows)| rows.is_none_or(|rows| rows > 3)).collect();
        rates.push(format!("seed {seed}: {} of {}, all but {missed:?}", BUGS.len() - missed.len(), BUGS.len()));
        assert!(missed.len() * 20 <= BUGS.len(), "{}", rates.join("\n"));
    }
    println!("{}", rates.join("\n"));
}

// proptest has no `any` for these three, so they are uniform over the range that `any(…)` is given.
prop_compose! {
    fn event()(
        (id, user, country, text, views) in any::<(i64, String, Option<String>, String, i32)>(),
        (discount, score, tags) in (any::<Option<i64>>(), any::<f64>(), vec(any::<String>(), 0..4)),
        (qty, cents) in (-100_000..100_000_i64, 0..10_000_000_i64),
        (day, micros) in (-719_162..=2_932_896, -62_135_596_800_000_000..253_402_300_800_000_000_i64),
    ) -> Event {
        let (day, at) = (Date::from_epoch_days(day).unwrap(), Timestamp::from_timestamp_micros(micros).unwrap());
        Event { id, user, country, text, qty, views, discount, score, price: Decimal::new(cents, 2), day, at, tags }
    }
}

fn table<T>(row: &impl Strategy<Value = T>, runner: &mut TestRunner) -> Vec<T> {
    let rows = (0..=24_usize).new_tree(runner).unwrap().current();
    (0..rows).map(|_| row.new_tree(runner).unwrap().current()).collect()
}

pub fn plain_events() -> Vec<Event> {
    PLAIN_CASE.with_borrow(|case| case.0.clone())
}

pub fn plain_users() -> Vec<User> {
    PLAIN_CASE.with_borrow(|case| case.1.clone())
}

#[test]
#[ignore = "it measures the baseline for the manual, which takes minutes"]
fn plain_rows_find_fewer() {
    let user = (any::<String>(), any::<Option<String>>(), 0..1000_i64);
    let (event, user) = (event(), user.prop_map(|(user, plan, credit)| User { user, plan, credit }));
    for seed in 0..3 {
        let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
        let mut missed: Vec<_> = BUGS.iter().collect();
        for _ in 0..256 {
            PLAIN_CASE.set((table(&event, &mut runner), table(&user, &mut runner)));
            missed.retain(|bug| find(bug.plain).is_none());
        }
        let names: Vec<_> = missed.iter().map(|bug| bug.name).collect();
        println!("seed {seed}: {} of {}, all but {names:?}", BUGS.len() - missed.len(), BUGS.len());
        assert!(missed.len() * 20 > BUGS.len(), "plain rows do as well as `any(…)` must");
    }
}
