//! One short use of each part of the language.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Geo {
    lat: f64,
    name: Option<String>,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Device {
    Phone,
    Desktop,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Order {
    id: i32,
    #[schema(decimal(12, 2))]
    price: Decimal,
    day: Date,
    note: Option<String>,
}

pipeline! {
    fn parse(lines: { text: String }) -> ({ n: i64, .. }, { reason: String, .. }) {
        lines.try_map(n = |text| text.parse::<i64>()).trap()
    }

    fn tagged(orders: { id: i32 }, prefix: &str, least: Decimal, since: Date) -> { tag: String, .. } {
        let prefix = prefix.trim();
        orders.map(tag = |id| format!("{prefix}{id}/{least}/{since}"))
    }

    fn named(orders: { user_id: i64 }, users: { id: i64, name: Option<String> }) -> { name: Option<String>, .. } {
        orders.left_join(users, user_id == id)
    }

    fn latest(orders: Table<Order>) -> Table<Order> {
        orders.sort_by(desc(day), id).limit(2)
    }
}

pipeline_test! {
    given sales = [
        (shop, day: Date, amount: Decimal),
        ("a", "2027-01-01", 1.50),
        ("a", "2027-01-02", 2),
        ("b", "2027-01-01", 0.25),
    ];

    test every_type_is_a_cell() {
        let owner = String::from("me");
        given t = [
            (geo, device, tags, counts, raw, wait, at: Timestamp, local: NaiveDateTime, small: u8, ratio: f32, owner),
            (Geo { lat: 1, name: "x" }, Device::Phone, ["a"], {"k": 1}, b"r", 90s, "2027-01-31 10:00", "2027-01-31T10:00:01.5", 255, 1, owner),
            (Geo { lat: 2.5, name: null }, Device::Desktop, [], {}, b"", -1.5h, "2027-01-31T12:00+02:00", "0001-01-01", 0, f32::NAN, owner),
        ];
        expect t.map(n = |tags, counts| tags.len() + counts.len(), long = |wait| wait > 1m).select(geo, device, n, long, at) == [
            (geo, device, n, long, at),
            (Geo { lat: 1.0, name: Some("x".into()) }, Device::Phone, 2, true, "2027-01-31T10:00:00Z"),
            (_, Device::Desktop, 0, false, "2027-01-31T10:00:00Z"),
        ];
        expect t.pivot(device in [Phone, big = Device::Desktop], max(small)) == [(Phone, big), (255, 0)];
    }

    test closures_infer_their_types {
        given t = [(text, n), ("1 2", 1), ("3", null)];
        expect t
            .flat_map(word = |text| text.split(' '))
            .try_map(a: u8 = |word| word.parse(), b = |word| Ok(word.parse::<i64>()? + 1))
            .map((c, d) = |a| (if a > 1 { 1 } else { 0 }, 0.5), e: Option<i32> = || 7, f = "x", g: Date = "2027-01-01")
            .fill_null(n = -1)
            .drop(text, g)
            .rename(label = f)
        == [
            (word, n, a, b, c, d, e, label),
            ("1", 1, 1, 2, 0, 0.5, 7, "x"),
            ("2", 1, 2, 3, 1, 0.5, 7, "x"),
            ("3", -1, 3, 4, 1, 0.5, 7, "x"),
        ];
    }

    test traps_keep_the_callers_columns {
        flow (good, bad) = parse([(id, text), (1, "7"), (2, "x")]);
        expect good == [(id, text, n), (1, "7", 7)];
        expect bad == [(id, text, reason), (2, "x", "invalid digit found in string")];
    }

    test arguments_take_their_types(least in [1, 2.5], (prefix, tag) in [(" p", "p1"), ("", "1")]) {
        given orders: Order = [(id), (1)] with (price = 9.99, ..);
        expect tagged(orders, prefix, least, "2027-01-01") satisfies |rows| rows[0].tag == format!("{tag}/{least}/2027-01-01");
    }

    test joins {
        given orders = [(user_id, qty), (1, 5), (2, 6)];
        given users = [(id, name), (1, "ann"), (3, "bo")];
        expect named(orders, users) == [(user_id, qty, name), (1, 5, "ann"), (2, 6, null)];
        expect orders.full_join(users, user_id == id).select(user_id, qty) == [(user_id, qty), (1, 5), (2, 6), (3, null)];
        expect orders.anti_join(users, user_id == id, |qty, name| qty > 9 && name.is_some()).unique(user_id);
        expect orders.cross_join(users).agg(n = count()) == [(n), (4)];
    }

    test windows_and_aggregates {
        expect sales.group_by(shop).sort_by(day).over(n = number(), before = lag(amount), running = scan(0, |acc, amount| acc + amount), all = sum(amount)) == [
            (shop, n, before, running, all, ..),
            ("a", 1, null, 1.5, Decimal::new(35, 1)),
            ("a", 2, 1.5, 3.5, 3.5),
            ("b", 1, null, 0.25, 0.25),
        ];
        expect sales.sort_by(day).group_by(shop).agg(
            days = collect(day),
            big = sum(amount).filter(|amount| amount > Decimal::ONE),
            mean = mean(amount),
            text = fold("", |acc, shop| acc + shop),
            n = fold(0, |acc, shop| acc + shop.len()),
        ) == [
            (shop, days, big, mean, text, n),
            ("a", ["2027-01-01", "2027-01-02"], 3.5, 1.75, "aa", 2),
            ("b", ["2027-01-01"], null, 0.251, "b", 1),
        ] within (mean: 0.001);
        expect sales.group_by(shop).sort_by(desc(day)).limit(1).all(|amount| amount != Decimal::new(15, 1));
        expect sales.select(shop).distinct().union([(shop), (null), ("c")]) contains [(shop), ("a"), (null)];
    }

    test sorts_last_through_calls {
        let order = |id, day: &str| Order { id, price: Decimal::ONE, day: day.parse().unwrap(), note: None };
        given orders: Order = rows([order(1, "2027-01-01"), order(2, "2027-01-03"), order(3, "2027-01-02")]);
        expect latest(orders).select(id) == [(id), (2), (3)] in order;
        expect latest(orders) == rows([order(2, "2027-01-03"), order(3, "2027-01-02")]);
        expect latest([]) == [];
    }

    test unpivot_reverses_pivot {
        given wide = [(k, us, other), ("a", 1, 2)];
        expect wide.unpivot([us, other], into (country, n)).group_by(k).pivot(country in [us, other], sum(n)) == wide;
        expect wide.assert(|us| us > 1, "us is large") fails "us is large";
        expect wide.map(x = |us| 1 / (us - 1)) fails "divide by zero";
    }

    test parse {
        flow (good, _) = parse([(text), ("1")]);
        expect good succeeds;
    }
}
