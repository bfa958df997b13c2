//! Each statement, step and kind of cell, for the lints to look at.

use crate::library::prelude::*;

/// A nested column.
#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Geo {
    lat: f64,
    name: Option<String>,
}

/// A column of labels.
#[derive(Schema, Clone, Copy, Debug, PartialEq)]
pub enum Device {
    /// Small.
    Phone,
    /// Large.
    #[schema(rename = "pc")]
    Desktop,
}

/// A row.
#[derive(Schema, Clone, Debug)]
pub struct Order {
    id: i32,
    #[schema(decimal(12, 2))]
    price: Decimal,
    r#type: String,
}

pipeline! {
    /// Two results.
    pub fn parse(lines: { text: String }) -> ({ n: i64, .. }, { reason: String, .. }) {
        lines.try_map(n = |text| text.parse::<i64>()).trap()
    }

    /// Borrowed and owned parameters.
    pub fn tagged(orders: { id: i32 }, prefix: &str, suffix: String, least: i32) -> { tag: String, .. } {
        let prefix = prefix.trim();
        orders.filter(|id| id >= least).map(tag = |id| format!("{prefix}{id}{suffix}"))
    }

    /// Named schemas.
    pub fn dearest(orders: Table<Order>, n: usize) -> Table<Order> {
        flow sorted = orders.sort_by(desc(price), id);
        sorted.limit(n)
    }

    /// No table.
    pub fn weekend() -> { day: String } {
        [(day), ("sat"), ("sun")]
    }
}

pipeline_test! {
    given sales = [(shop, day: Date, amount), ("a", "2027-01-01", 1), ("a", "2027-01-02", 2), ("b", "2027-01-01", 4)];

    /// Documented.
    test cells {
        let owner = String::from("me");
        let start: Timestamp = "2027-01-31 10:00";
        given t = [
            (geo, device, tags, counts, raw, wait, at, ratio: f32, owner, ok, big),
            (Geo { lat: 1, name: "x" }, Device::Phone, ["a"], {"k": 1}, b"r", 90s, start, 1, owner, true, 1_000_000),
            (Geo { lat: 2.5, name: null }, Device::Desktop, [], {}, b"", -1.5h, start, 0.5, owner, null, -1),
        ];
        expect t.map(n = |tags, counts| tags.len() + counts.len(), long = |wait| wait > 1m)
            == [(n, long, ratio, ..), (2, true, 1.01), (0, _, 0.5)] within (ratio: 0.1);
        expect t.pivot(device in [Phone, large = Device::Desktop], count()) == [(Phone, large), (1, 1)];
    }

    test row_steps {
        given t = [(text, n), ("1 2", 1), ("3", null)];
        expect t
            .flat_map(word = |text| text.split(' '))
            .try_map(a: u8 = |word| word.parse(), b = |word| Ok(word.parse::<i64>()? + 1))
            .map((c, d) = |a| (a > 1, 0.5), e: Option<i32> = || 7, f = "x", same = |b| b)
            .assert(|b| b > 0, "b is positive")
            .fill_null(n = -1)
            .drop(text)
            .rename(label = f)
            .filter(|c, word| {
                let is_short = word.len() < 2;
                c && is_short
            })
        == [(n, a, same, ..), (1, 2, 3), (-1, 3, 4)];
    }

    test groups {
        expect sales.group_by(shop).sort_by(day).over(n = number(), before = lag(amount), running = scan(0, |acc, amount| acc + amount))
            contains [(n, before, running, ..), (2, 1, 3)];
        expect sales.group_by(shop).agg(big = sum(amount).filter(|amount| amount > 1), text = fold("", |acc, shop| acc + shop))
            == [(shop, big, text), ("a", 2, "aa"), ("b", 4, "b")];
        expect sales.agg(a = min(amount), b = max(amount)).unpivot([a, b], into (k, v)) == [(k, v), ("a", 1), ("b", 4)];
    }

    test two_tables {
        given shops = [(name, city), ("a", "Oslo")];
        expect sales.full_join(shops, shop == name).all(|shop, city| (shop == "a") == city.is_some());
        expect sales.anti_join(shops, shop == name, |amount| amount > 1).unique(shop);
        expect sales.union(sales).distinct() == sales;
        expect sales.map(x = |amount| 1 / (amount - 1)) fails "divide by zero";
    }

    #[keep_order]
    test calls(least in [0, 1], (prefix, tag) in [(" p", "p1!"), ("", "1!")]) {
        given orders: Order = [(id), (1)] with (price = 9.99, ..);
        expect tagged(orders, prefix, "!", least) satisfies |rows| rows[0].tag == tag;
        expect dearest(orders, 1) == rows([Order { id: 1, price: Decimal::new(999, 2), r#type: String::new() }]);
        expect dearest([], 1) == [];
        expect weekend().sort_by(desc(day)) == [(day), ("sun"), ("sat")] in order;
    }

    test generated(least in any(0..5)) {
        given keys = any(id in 0..9, name in ["a", "b"]).unique(id).rows(1..5);
        given orders: Order = any(id in [1, 2]);
        expect keys.filter(|id: i64, name: &str| id >= least && name != "c").unique(id);
        expect dearest(orders, 9) succeeds;
    }

    test parse {
        flow (good, _) = parse([(text), ("1")]);
        expect good succeeds;
    }
}
