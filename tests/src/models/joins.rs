//! Every join and `union`, on decimal keys of different scales.

use super::*;

#[derive(Schema, Clone, Debug)]
struct Rate {
    #[schema(decimal(5, 3))]
    code: Option<Decimal>,
    least: i64,
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    key: Option<Decimal>,
    id: Option<i64>,
    least: Option<i64>,
}

pipeline! {
    fn joined(sales: { key: Option<Decimal>, id: i64 }, rates: { code: Option<Decimal>, least: i64 }, slack: i64) -> (
        { key: Option<Decimal>, id: i64, least: i64 },
        { key: Option<Decimal>, id: i64, least: Option<i64> },
        { key: Option<Decimal>, id: Option<i64>, least: i64 },
        Table<Pair>,
        Table<Pair>,
        Table<Pair>,
    ) {
        (
            sales.join(rates, key == code, |id, least| id + slack >= least),
            sales.left_join(rates, key == code, |id, least| id + slack >= least),
            sales.right_join(rates, key == code, |id, least| id + slack >= least),
            sales.full_join(rates, key == code, |id, least| id + slack >= least),
            sales.semi_join(rates, key == code, |id, least| id + slack >= least).map(least = null),
            sales.anti_join(rates, key == code, |id, least| id + slack >= least).map(least = null),
        )
    }

    fn combined(sales: { key: Option<Decimal>, id: i64 }, rates: { code: Option<Decimal>, least: i64 }) -> (Table<Pair>, Table<Pair>) {
        flow nothing = sales.select(id).filter(|| false);
        (
            sales.cross_join(rates).drop(code),
            sales.map(least: Option<i64> = null).union(rates.rename(key = code).left_join(nothing, || true)),
        )
    }
}

fn any_rates() -> impl Strategy<Value = Vec<Rate>> {
    let code = (0..6_i64).prop_map(|step| Decimal::new(step * 50, 3));
    vec((option::of(code), 0..8_i64).prop_map(|(code, least)| Rate { code, least }), 0..8)
}

fn pair(sale: Option<&Sale>, rate: Option<&Rate>) -> Pair {
    let key = sale.map_or_else(|| rate?.code, |sale| sale.key);
    Pair { key, id: sale.map(|sale| sale.id), least: rate.map(|rate| rate.least) }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn joins_agree_with_nested_loops(sales in any_sales(), rates in any_rates(), slack in -3..9_i64) {
        let matches = |sale: &Sale, rate: &Rate| sale.key.is_some() && sale.key == rate.code && sale.id + slack >= rate.least;
        let pairs = || sales.iter().flat_map(|sale| rates.iter().map(move |rate| (sale, rate)));
        let both = || pairs().filter(|(sale, rate)| matches(sale, rate)).map(|(sale, rate)| pair(Some(sale), Some(rate)));
        let lefts = |matched| {
            let kept = sales.iter().filter(|sale| rates.iter().any(|rate| matches(sale, rate)) == matched);
            kept.map(|sale| pair(Some(sale), None)).collect::<Vec<_>>()
        };
        let rights = || rates.iter().filter(|rate| !sales.iter().any(|sale| matches(sale, rate))).map(|rate| pair(None, Some(rate)));

        let (inner, left, right, full, semi, anti) = joined(&sales, &rates, slack);
        same_rows(&inner, both());
        same_rows(&left, both().chain(lefts(false)));
        same_rows(&right, both().chain(rights()));
        same_rows(&full, both().chain(lefts(false)).chain(rights()));
        same_rows(&semi, lefts(true));
        same_rows(&anti, lefts(false));

        let (cross, union) = combined(&sales, &rates);
        same_rows(&cross, pairs().map(|(sale, rate)| pair(Some(sale), Some(rate))));
        let lefts = sales.iter().map(|sale| pair(Some(sale), None));
        same_rows(&union, lefts.chain(rates.iter().map(|rate| pair(None, Some(rate)))));
    }
}
