//! Times each form of expectation, with its reruns, and prints lines of a form, a number of rows and nanoseconds.
//! `benches/compare/peers.py` has the same tables.

use std::cell::Cell;
use std::panic::catch_unwind;
use std::time::{Duration, Instant};

use pipeline_test::prelude::*;

const SIZES: [u64; 3] = [10, 100_000, 1_000_000];
/// The row of the actual table that is spoiled to make a check fail.
const SPOILED: u64 = 1;

thread_local! {
    static ROWS: Cell<u64> = const { Cell::new(0) };
    static IS_SPOILED: Cell<bool> = const { Cell::new(false) };
    /// When the tables had been loaded.
    static LOADED: Cell<Instant> = Cell::new(Instant::now());
    static TAKEN: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

#[derive(Schema, Clone, Debug)]
struct Mixed {
    a: i64,
    b: String,
    c: f64,
}

#[derive(Schema, Clone, Debug)]
struct Floats {
    a: f64,
    b: f64,
    c: f64,
}

/// Different for each row and column.
fn noise(row: u64, column: u64) -> u64 {
    let stir = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    stir(stir(stir(row * 8 + column + 1)))
}

fn fraction(row: u64, column: u64) -> f64 {
    (noise(row, column) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Off by up to `error`, either way.
fn measured(row: u64, column: u64, error: f64) -> f64 {
    fraction(row, column) + error * (2.0 * fraction(row, column + 4) - 1.0)
}

fn mixed(row: u64, error: f64) -> Mixed {
    Mixed { a: noise(row, 0).cast_signed(), b: format!("user{}", noise(row, 1) % 1000), c: measured(row, 2, error) }
}

fn floats(row: u64, error: f64) -> Floats {
    Floats { a: measured(row, 0, error), b: measured(row, 1, error), c: measured(row, 2, error) }
}

fn is_spoiled(row: u64) -> bool {
    row == SPOILED && IS_SPOILED.get()
}

fn actual_mixed() -> impl Iterator<Item = Mixed> {
    (0..ROWS.get()).map(|row| if is_spoiled(row) { Mixed { c: -1e9, ..mixed(0, 0.0) } } else { mixed(row, 0.0) })
}

fn actual_floats() -> impl Iterator<Item = Floats> {
    (0..ROWS.get()).map(|row| if is_spoiled(row) { Floats { c: -1e9, ..floats(0, 0.0) } } else { floats(row, 0.0) })
}

fn ordered_by(key: fn(u64) -> i64) -> impl Iterator<Item = u64> {
    let mut rows: Vec<_> = (0..ROWS.get()).collect();
    rows.sort_by_cached_key(|&row| key(row));
    rows.into_iter()
}

fn shuffled() -> impl Iterator<Item = u64> {
    ordered_by(|row| noise(row, 3).cast_signed())
}

/// The tolerance within which a row of three fractions has about this many others.
fn tolerance_for(neighbours: f64) -> f64 {
    (neighbours / ROWS.get() as f64).cbrt() / 2.0
}

fn start() {
    LOADED.set(Instant::now());
}

/// Called by a second check, so that freeing the tables is not timed.
fn stop() -> bool {
    TAKEN.set(LOADED.get().elapsed());
    true
}

/// A test in which `actual` is held against `expected`. The checks run after the last statement.
macro_rules! two_tables {
    ($name:ident, $schema:ident, $actual:expr, $expected:expr, |$left:ident, $right:ident| $($check:tt)*) => {
        pipeline_test! {
            #[ignore = "`measure` calls it"]
            test $name {
                given $left: $schema = rows($actual);
                given $right: $schema = rows($expected);
                given once = [(n), (1)];
                let () = start();
                expect $($check)*;
                expect once.all(|| stop());
            }
        }
    };
}

fn near(neighbours: f64) -> impl Iterator<Item = Floats> {
    let error = 0.9 * tolerance_for(neighbours);
    shuffled().map(move |row| floats(row, error))
}

two_tables!(equal, Mixed, actual_mixed(), shuffled().map(|row| mixed(row, 0.0)), |t, wanted| t == wanted);
two_tables!(computed, Mixed, actual_mixed(), shuffled().map(|row| mixed(row, 0.0)), |t, wanted| t.map(c = |c| c.abs())
    == wanted);
two_tables!(equal_floats, Floats, actual_floats(), near(0.0), |t, wanted| t == wanted);
two_tables!(in_order, Mixed, actual_mixed(), ordered_by(|row| noise(row, 0).cast_signed()).map(|row| mixed(row, 0.0)),
    |t, wanted| t.sort_by(a) == wanted in order);
two_tables!(within, Mixed, actual_mixed(), shuffled().map(|row| mixed(row, 0.0009)), |t, wanted| t == wanted within 0.001);
two_tables!(sparse, Floats, actual_floats(), near(0.01), |t, wanted| t == wanted within tolerance_for(0.01));
two_tables!(close, Floats, actual_floats(), near(10.0), |t, wanted| t == wanted within tolerance_for(10.0));
two_tables!(crowded, Floats, actual_floats(), near(300.0), |t, wanted| t == wanted within tolerance_for(300.0));
two_tables!(contains, Mixed, actual_mixed(), shuffled().filter(|row| row % 10 == SPOILED).map(|row| mixed(row, 0.0)),
    |t, wanted| t contains wanted);

pipeline_test! {
    given t: Mixed = rows(actual_mixed());
    given once = [(n), (1)];

    #[ignore = "`measure` calls it"]
    test wildcards {
        let [one, two, three] = [1, 2, 3].map(|row| mixed(row, 0.0));
        let () = start();
        expect t contains [(a, b, c), (one.a, _, one.c), (two.a, two.b, _), (three.a, _, _)];
        expect once.all(|| stop());
    }

    #[ignore = "`measure` calls it"]
    test all {
        let () = start();
        expect t.all(|b, c| b.starts_with("user") && c >= 0.0);
        expect once.all(|| stop());
    }

    #[ignore = "`measure` calls it"]
    test unique {
        let () = start();
        expect t.unique(a);
        expect once.all(|| stop());
    }

    #[ignore = "`measure` calls it"]
    test satisfies {
        let () = start();
        expect t satisfies |rows| rows.iter().map(|row| row.c).sum::<f64>() > 0.0;
        expect once.all(|| stop());
    }
}

/// A check that is quick runs at least three times.
fn time(label: &str, test: fn(), must_pass: bool) {
    IS_SPOILED.set(!must_pass);
    let began = Instant::now();
    for round in 1..=101 {
        let passed = catch_unwind(test).is_ok();
        println!("{label} {} {}", ROWS.get(), TAKEN.take().as_nanos());
        assert_eq!(passed, must_pass, "the verdict of {label} on {} rows", ROWS.get());
        if began.elapsed() > Duration::from_millis(if round < 3 { 600 } else { 30 }) {
            break;
        }
    }
}

#[test]
fn measure() {
    macro_rules! named {
        ($($test:ident),*) => { [$((stringify!($test), $test as fn())),*] };
    }
    let forms = named!(
        equal,
        computed,
        equal_floats,
        in_order,
        within,
        sparse,
        close,
        crowded,
        wildcards,
        contains,
        all,
        unique,
        satisfies
    );
    for rows in SIZES {
        ROWS.set(rows);
        for (form, test) in forms {
            // Its augmenting paths are long, so it would take most of a minute.
            if (form, rows) == ("close", 1_000_000) {
                continue;
            }
            time(form, test, true);
            time(&format!("{form}_fails"), test, false);
        }
    }
}
