//! Times `expect a == b` on large tables beside a sort, and prints each time in nanoseconds.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::catch_unwind;
use std::time::Instant;

use pipeline_test::prelude::*;

const ROWS: u64 = 1_000_000;
const ROUNDS: usize = 5;

thread_local! {
    /// When the tables had been loaded. A test's checks run after its last statement.
    static LOADED: Cell<Instant> = Cell::new(Instant::now());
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

fn noise(row: u64, column: u8) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((row, column))
}

fn fraction(row: u64, column: u8) -> f64 {
    noise(row, column) as f64 / u64::MAX as f64
}

fn mixed_row(row: u64, error: f64) -> Mixed {
    Mixed { a: noise(row, 0).cast_signed(), b: format!("user{}", noise(row, 1) % 1000), c: fraction(row, 2) + error }
}

fn floats_row(row: u64, error: f64) -> Floats {
    Floats { a: fraction(row, 0), b: fraction(row, 1), c: fraction(row, 2) + error }
}

fn in_order<R>(row: fn(u64, f64) -> R) -> Vec<R> {
    (0..ROWS).map(|number| row(number, 0.0)).collect()
}

/// The same rows in another order, with one wrong cell in `wrong` of them.
fn shuffled<R>(row: fn(u64, f64) -> R, wrong: u64) -> Vec<R> {
    let mut numbers: Vec<_> = (0..ROWS).collect();
    numbers.sort_by_cached_key(|&number| noise(number, 3));
    numbers.into_iter().map(|number| row(number, if number < wrong { 7.5 } else { 0.0 })).collect()
}

fn time(label: &str, run: impl Fn()) {
    for _ in 0..ROUNDS {
        run();
        println!("{label} {}", LOADED.get().elapsed().as_nanos());
    }
}

macro_rules! shape {
    ($name:ident, $schema:ident, $row:ident) => {
        mod $name {
            use super::*;

            pipeline! {
                fn sorted(table: Table<$schema>) -> { .. } { table.sort_by(a, b, c) }
            }

            pipeline_test! {
                #[ignore = "`measure` calls it"]
                test equal {
                    given actual: $schema = rows(in_order($row));
                    given expected: $schema = rows(shuffled($row, 0));
                    expect actual == expected;
                    let () = LOADED.set(Instant::now());
                }

                #[ignore = "it must fail"]
                test different {
                    given actual: $schema = rows(in_order($row));
                    given expected: $schema = rows(shuffled($row, 10));
                    expect actual == expected;
                    let () = LOADED.set(Instant::now());
                }
            }

            pub fn measure() {
                let sort = sorted(shuffled($row, 0));
                time(concat!(stringify!($name), " sort"), || {
                    LOADED.set(Instant::now());
                    sort.batches().unwrap();
                });
                time(concat!(stringify!($name), " equal"), equal);
                time(concat!(stringify!($name), " different"), || assert!(catch_unwind(different).is_err()));
            }
        }
    };
}

shape!(mixed, Mixed, mixed_row);
shape!(floats, Floats, floats_row);

#[test]
fn measure() {
    mixed::measure();
    floats::measure();
}
