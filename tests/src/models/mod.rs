//! Steps written in the language, held against naive loops over plain rows.
//!
//! Each result is read into a struct of the declared types, so a null where none is declared fails too.

mod groups;
mod joins;

use std::fmt::Debug;

use pipeline_test::prelude::*;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Schema, Clone, Debug)]
struct Sale {
    /// Unique, and in no order.
    id: i64,
    #[schema(decimal(4, 1))]
    key: Option<Decimal>,
    qty: Option<i32>,
    #[schema(decimal(6, 2))]
    price: Decimal,
}

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn decimals(digits: std::ops::Range<i64>, places: u32) -> impl Strategy<Value = Decimal> {
    digits.prop_map(move |digits| Decimal::new(digits, places))
}

fn any_sales() -> impl Strategy<Value = Vec<Sale>> {
    let cells = (option::of(decimals(0..3, 1)), option::of(-3..4), decimals(-999_999..1_000_000, 2));
    let sale = |(id, (key, qty, price))| Sale { id, key, qty, price };
    vec(cells, 0..12).prop_map(move |rows| (0..).zip(rows).map(sale).collect::<Vec<_>>()).prop_shuffle()
}

#[track_caller]
fn same_rows<S, R: Schema + Ord + Debug>(table: &Table<S>, model: impl IntoIterator<Item = R>) {
    let (mut actual, mut expected) = (table.rows::<R>().unwrap(), Vec::from_iter(model));
    actual.sort();
    expected.sort();
    assert_eq!(actual, expected);
    // Arrow refuses a null in a field that is not nullable.
    assert_eq!(table.batches().unwrap().iter().map(|batch| batch.num_rows()).sum::<usize>(), expected.len());
}
