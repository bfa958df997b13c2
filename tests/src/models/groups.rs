//! Aggregates, `over`, per-group limits and pivots.

use std::collections::BTreeSet;

use super::*;

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Summary {
    key: Option<Decimal>,
    kinds: i64,
    units: Option<i64>,
    total: Decimal,
    mean: Decimal,
    median: Decimal,
    refunds: Option<Decimal>,
    latest: Option<i32>,
    all: Vec<i32>,
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    id: i64,
    rank: i64,
    before: Option<i32>,
    after: Option<Decimal>,
    running: Decimal,
    highest: Decimal,
    units: Option<i64>,
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    key: Option<Decimal>,
    label: String,
    total: Option<Decimal>,
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Id {
    id: i64,
}

pipeline! {
    fn summarised(sales: Table<Sale>) -> Table<Summary> {
        sales.sort_by(id).group_by(key).agg(
            kinds = count_distinct(qty), units = sum(qty), total = sum(price), mean = mean(price), median = median(price),
            refunds = sum(price).filter(|price| price < Decimal::ZERO), latest = last(qty), all = collect(qty),
        )
    }

    fn ranked(sales: Table<Sale>) -> Table<Ranked> {
        sales.group_by(key).sort_by(id).over(
            rank = number(), before = lag(qty), after = lead(price, 2), running = scan(0, |acc, price| acc + price),
            highest = max(price), units = sum(qty),
        ).drop(key, qty, price)
    }

    fn best(sales: { key: Option<Decimal>, qty: Option<i32>, id: i64 }, n: usize) -> { .. } {
        sales.group_by(key).sort_by(desc(qty), id).limit(n)
    }

    fn cells(sales: Table<Sale>) -> Table<Cell> {
        sales.group_by(key).pivot(qty in [one = 1, unknown = null, ..], sum(price)).unpivot([one, unknown], into (label, total))
    }
}

/// Each key's rows, by `id`.
fn groups(sales: &[Sale]) -> Vec<Vec<Sale>> {
    let mut sales = sales.to_vec();
    sales.sort_by_key(|sale| (sale.key, sale.id));
    sales.chunk_by(|one, next| one.key == next.key).map(<[_]>::to_vec).collect()
}

fn total<'a>(sales: impl IntoIterator<Item = &'a Sale>) -> Option<Decimal> {
    sales.into_iter().map(|sale| sale.price).reduce(|sum, price| sum + price)
}

fn units(sales: &[Sale]) -> Option<i64> {
    sales.iter().filter_map(|sale| sale.qty).map(i64::from).reduce(|sum, qty| sum + qty)
}

fn summary(group: &[Sale]) -> Summary {
    let all: Vec<_> = group.iter().filter_map(|sale| sale.qty).collect();
    let mut prices: Vec<_> = group.iter().map(|sale| sale.price).collect();
    prices.sort();
    Summary {
        key: group[0].key,
        kinds: BTreeSet::from_iter(&all).len() as i64,
        units: units(group),
        total: prices.iter().sum(),
        mean: (prices.iter().sum::<Decimal>() / Decimal::from(prices.len())).round_dp(18),
        median: (prices[(prices.len() - 1) / 2] + prices[prices.len() / 2]) / Decimal::TWO,
        refunds: total(group.iter().filter(|sale| sale.price < Decimal::ZERO)),
        latest: all.last().copied(),
        all,
    }
}

fn rank(group: &[Sale], at: usize) -> Ranked {
    Ranked {
        id: group[at].id,
        rank: at as i64 + 1,
        before: group[..at].last().and_then(|sale| sale.qty),
        after: group.get(at + 2).map(|sale| sale.price),
        running: total(&group[..=at]).unwrap(),
        highest: group.iter().map(|sale| sale.price).max().unwrap(),
        units: units(group),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn aggregates_agree(sales in any_sales()) {
        same_rows(&summarised(&sales), groups(&sales).iter().map(|group| summary(group)));
    }

    #[test]
    fn over_agrees(sales in any_sales()) {
        same_rows(&ranked(&sales), groups(&sales).iter().flat_map(|group| (0..group.len()).map(|at| rank(group, at))));
    }

    #[test]
    fn a_limit_per_group_agrees(sales in any_sales(), n in 0..4_usize) {
        let first = |mut group: Vec<Sale>| {
            group.sort_by_key(|sale| std::cmp::Reverse(sale.qty));
            group.into_iter().take(n).map(|sale| Id { id: sale.id })
        };
        same_rows(&best(&sales, n), groups(&sales).into_iter().flat_map(first));
    }

    #[test]
    fn a_pivot_agrees(sales in any_sales()) {
        let row = |group: Vec<Sale>| [("one", Some(1)), ("unknown", None)].map(|(label, qty)| {
            Cell { key: group[0].key, label: label.into(), total: total(group.iter().filter(|sale| sale.qty == qty)) }
        });
        same_rows(&cells(&sales), groups(&sales).into_iter().flat_map(row));
    }
}
