//! Which values are generated, and when.

use std::collections::BTreeSet;
use std::sync::Mutex;

use pipeline_test::prelude::*;
use pipeline_test::proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use pipeline_test::strategy;

use crate::support::failure;

#[derive(Schema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Device {
    Phone,
    Desktop,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Place {
    lat: f32,
    name: Option<String>,
}

#[derive(Schema, Clone, Debug)]
struct Everything {
    flag: bool,
    tiny: i8,
    huge: u64,
    raw: Bytes,
    price: Decimal,
    #[schema(decimal(5, 2))]
    fee: Option<Decimal>,
    #[schema(decimal(38, 0))]
    whole: Decimal,
    #[schema(decimal(38, 38))]
    part: Decimal,
    #[schema(nanos)]
    at: Timestamp,
    local: NaiveDateTime,
    wait: TimeDelta,
    device: Device,
    place: Option<Place>,
    places: Vec<Vec<Option<Place>>>,
    counts: BTreeMap<Option<String>, BTreeMap<Device, i16>>,
}

const FREE_SHIPPING: i64 = 73_219;
const BLOCKED: &[&str] = &["zz-top", "qq-low"];

static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
static TABLES: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn note(column: &str, value: impl std::fmt::Debug) -> bool {
    SEEN.lock().unwrap().insert(format!("{column} {value:?}"));
    true
}

pipeline! {
    fn since(visits: { day: Date }, start: Date) -> { .. } {
        visits.filter(|day| day > start)
    }
}

pipeline_test! {
    test every_type_survives_a_closure {
        given t: Everything = any();
        expect t.map(
            price = |price| price, whole: Decimal = |whole| whole * Decimal::ZERO, local = |local| local, wait = |wait| wait,
            raw = |raw| raw, place = |place| place, places = |places| places, counts = |counts| counts,
        ).drop(whole) == t.drop(whole);
    }

    #[ignore = "it fills SEEN"]
    #[cases(40)]
    test notes_its_first_cases {
        given t = any(n: i16, x: f64, text: Option<String>, day: Date, at: Timestamp, qty: i64 in 17..5000);
        expect t.all(|n, x, text, day, at, qty| {
            note("n", n) && note("x", x) && note("text", text) && note("day", day) && note("at", at) && note("qty", qty)
        });
    }

    #[ignore = "it fills TABLES"]
    #[cases(4)]
    #[keep_order]
    test notes_its_first_tables {
        given t = any(n: Option<i64>, k: i64);
        expect t satisfies |rows| {
            TABLES.lock().unwrap().push(format!("{:?}", rows.iter().map(|row| (row.n, row.k)).collect::<Vec<_>>()));
            true
        };
    }

    test joins_hit_miss_and_fan_out {
        given orders = any(id: i64, buyer: String).unique(id);
        given users = any(name: String);
        flow matches = orders.join(users, buyer == name).group_by(id).agg(n = count());
        // Each of these fails if no case has such a row.
        expect matches.filter(|n| n == 1).unique(id);
        expect matches.filter(|n| n > 1).unique(id);
        expect orders.anti_join(users, buyer == name).unique(id);
    }

    test written_values_are_reached {
        let code = String::from("x-7741");
        given t = any(n: i64, text: String, day: Date, country: String);
        given rates = [(text), ("from a table")];
        expect t.filter(|n| n == 918_273).all(|n| n > 0);
        expect t.filter(|n| n == FREE_SHIPPING + 1).all(|n| n > 0);
        expect t.filter(|text| text == code).all(|text| !text.is_empty());
        expect t.filter(|text| BLOCKED.contains(&text)).all(|text| !text.is_empty());
        expect t.semi_join(rates, text).all(|text| !text.is_empty());
        expect t.filter(|day| Some(day) == Date::from_ymd_opt(1843, 7, 9)).all(|day| day < Date::default());
        expect t.anti_join(since(t, "1655-03-02"), day).semi_join(since(t, "1655-03-01"), day).all(|day| day < Date::default());
        expect t.pivot(country in [liechtenstein, ..], count()).filter(|liechtenstein| liechtenstein > 0).unique(liechtenstein);
    }

    #[ignore = "it must fail"]
    test two_checks_fail {
        given t = any(n: i64, text: String);
        expect t.all(|n| n < 1000);
        expect t.all(|text| !text.contains('é'));
        expect t succeeds;
    }

    #[ignore = "it must fail"]
    test a_parameter_breaks_the_body(n: i64 in any(0..5)) {
        let share = 100 / (n - 4);
        expect [(x), (share)] succeeds;
    }
}

#[test]
fn edge_values_come_in_the_first_cases() {
    notes_its_first_cases();
    let seen = SEEN.lock().unwrap();
    let edges = r#"n 0|n 1|n -1|n 32767|n -32768|x NaN|x inf|x -inf|x -0.0|x 1.7976931348623157e308|text None|text Some("")
        |text Some(" ")|text Some("aB")|text Some("日本語")|day 1970-01-01|day 1969-12-31|day 2028-02-29|day 2027-01-31
        |day 0001-01-01|day 9999-12-31|at 1970-01-01T00:00:00Z|at 1969-12-31T23:59:59.999999Z|qty 17|qty 4999"#;
    let absent: Vec<_> = edges.split('|').map(str::trim).filter(|edge| !seen.contains(*edge)).collect();
    assert_eq!(absent, [""; 0]);
}

#[test]
fn edge_tables_come_first_and_are_the_same_on_every_run() {
    let run = || {
        notes_its_first_tables();
        let mut tables = std::mem::take(&mut *TABLES.lock().unwrap());
        tables.dedup();
        tables
    };
    let tables = run();
    let rows = |index: usize| tables[index].trim_matches(['[', ']', '(', ')']).split("), (").collect::<Vec<_>>();
    assert_eq!((tables.len(), tables[0].as_str(), rows(1).len()), (4, "[]", 1), "{tables:?}");
    assert!(matches!(rows(2)[..], [first, second] if first == second), "{tables:?}");
    assert!(rows(3).iter().all(|row| row.starts_with("None")), "{tables:?}");
    assert_eq!(run(), tables);
}

#[test]
fn each_failing_check_gets_its_own_smallest_input() {
    let report = failure(two_checks_fail);
    assert!(report.contains("(1000,   \"\"),") && report.contains("(0,      \"é\"),"), "{report}");
    assert_eq!(report.matches("To replay: PROPTEST_RNG_SEED=0 cargo test generated::values::").count(), 2, "{report}");
    assert!(!report.contains("UPDATE_EXPECT"), "{report}");
}

#[test]
fn a_panic_in_the_body_shows_the_parameter() {
    let report = failure(a_parameter_breaks_the_body);
    assert!(report.contains("divide by zero") && report.contains("let n: i64 = 4;"), "{report}");
}

/// The statements are the report's, to the token, and the same check fails on them.
macro_rules! pasted {
    ($($statements:tt)*) => {
        const PASTED: &str = stringify!($($statements)*);

        pipeline_test! {
            #[ignore = "it must fail"]
            test fails_on_generated_rows(wait: TimeDelta in any(90s..1d)) {
                given t = any(
                    #[schema(decimal(5, 2))] fee: Decimal in 1.5..9, #[schema(nanos)] at: Timestamp in "2027-01-01 00:00:00.000000001"..,
                    text: String in ["\"\\\n\u{200b}"], x: f64 in [f64::NAN], raw: Bytes in [b"\xff"], device: Device,
                    places: Vec<Place> in [[Place { lat: -0.5, name: null }]], counts: BTreeMap<i64, Date> in [{-1: "2028-02-29"}],
                ).rows(..2);
                expect t.filter(|| wait > 0s) == [];
            }

            #[ignore = "it must fail"]
            test fails_on_pasted_rows {
                $($statements)*
                expect t == [];
            }
        }
    };
}

pasted! {
    given t = [
        (#[schema(decimal(5, 2))] fee: Decimal, #[schema(nanos)] at: Timestamp, text: String, x: f64, raw: Bytes,
            device: Device, places: Vec<Place>, counts: BTreeMap<i64, Date>),
        (2.00, "2027-01-02T00:00:00Z", "\"\\\n\u{200b}", f64::NAN, b"\xff",
            Device::Phone, [Place { lat: -0.5, name: null }], {-1: "2028-02-29"}),
    ];
}

#[test]
fn the_printed_input_compiles_and_fails_too() {
    let tight = |text: &str| text.split_whitespace().collect::<String>();
    let report = failure(fails_on_generated_rows);
    assert!(tight(&report).contains(&tight(PASTED)) && report.contains("let wait: TimeDelta = "), "{report}");
    assert!(failure(fails_on_pasted_rows).contains("extra"));
}

fn runner() -> TestRunner {
    TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })
}

#[test]
fn the_strategies_find_and_shrink_in_plain_proptest() {
    let found = runner().run(&strategy::value::<i64>(), |n| {
        if n < 500 { Ok(()) } else { Err(pipeline_test::proptest::test_runner::TestCaseError::fail("large")) }
    });
    assert!(matches!(found, Err(TestError::Fail(_, 500))), "{found:?}");

    let found = runner().run(&strategy::rows::<Place>(), |places| {
        pipeline_test::proptest::prop_assert!(places.iter().all(|place| !place.lat.is_nan()));
        Ok(())
    });
    let Err(TestError::Fail(_, places)) = found else { panic!("no NaN was found") };
    assert!(matches!(&places[..], [Place { lat, name: None }] if lat.is_nan()), "{places:?}");

    runner()
        .run(&strategy::rows::<Everything>(), |rows| {
            pipeline_test::proptest::prop_assert!(
                rows.iter().flat_map(|row| row.fee).all(|fee| fee.abs() < Decimal::ONE_THOUSAND)
            );
            Ok(())
        })
        .unwrap();
}
