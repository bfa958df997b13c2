//! A column holds more digits than a `Decimal`. Only a computed value is rounded on its way into one.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Price {
    price: Decimal,
}

pipeline! {
    fn largest(prices: Table<Price>) -> Table<Price> { prices.map(k = 1).group_by(k).agg(price = max(price)).drop(k) }
    fn average(prices: Table<Price>) -> Table<Price> { prices.map(k = 1).group_by(k).agg(price = mean(price)).drop(k) }
}

pipeline_test! {
    test a_written_value_is_refused_wherever_it_was_moved {
        given t = [(k, price: Decimal), (1, 2), (1, 123456789012.123456789012345678)];
        given keys = [(k), (1)];
        expect t.filter(|price| price.is_zero()) fails "column `price`: 123456789012.123456789012345678 does not fit";
        expect keys.join(t.rename(cost = price), k).map(z = |cost| cost.is_zero()) fails "column `cost`";
        expect t.group_by(k).agg(all = collect(price)).map(n = |all| all.len()) fails "column `all`";
        expect t.group_by(k).agg(n = fold(0, |n, price| n + price.scale())) fails "never rounded";
        expect largest(t.select(price)).filter(|price| price.is_zero()) fails "never rounded";
        expect average(t.select(price)).union(t.select(price)).filter(|price| price.is_zero()) fails "never rounded";
    }

    test a_value_that_no_closure_gets_is_no_fault {
        given t = [(k, price: Decimal), (1, 99999999999999999999.5), (2, 123456789012.123456789012345678)];
        expect t.filter(|k| k == 2) == [(k, price), (2, 123456789012.123456789012345678)];
        expect t.filter(|k| k == 1).map(price = |price| price.floor()) == [(k, price), (1, 99999999999999999999)];
    }

    test a_computed_value_is_rounded {
        given t = [(k, price: Decimal), (1, 1000000000000), (1, 0), (1, 0)];
        flow means = t.group_by(k).agg(price = mean(price));
        expect means == [(k, price), (1, 333333333333.333333333333333333)];
        expect means.map(price = |price| price) == [(k, price), (1, 333333333333.33333333333333333)];
        expect largest(means.select(price)).all(|price| price > Decimal::ONE);
        expect t.map(price = |price| price / Decimal::from(3)).filter(|price| !price.is_zero()).select(k) == [(k), (1)];
    }
}

#[test]
fn a_typed_row_follows_the_same_rule() {
    let mean = average([1_000_000_000_000_i64, 0, 0].map(|price| Price { price: price.into() }));
    assert_eq!(mean.rows::<Price>().unwrap()[0].price.to_string(), "333333333333.33333333333333333");
    let read = largest(mean.batches().unwrap()).rows::<Price>().unwrap_err().to_string();
    assert!(read.contains("row 1, column `price`: 333333333333.333333333333333333 does not fit"), "{read}");
}
