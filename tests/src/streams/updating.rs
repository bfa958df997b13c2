//! Aggregates without a window, which keep a table up to date.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
enum Device {
    Phone,
    Desk,
}

#[derive(Schema, Clone, Debug)]
struct Geo {
    lat: f32,
    name: Option<String>,
}

#[derive(Schema, Clone, Debug)]
struct Wide {
    key: Option<f64>,
    small: Option<i16>,
    big: u64,
    real: Option<f64>,
    #[schema(decimal(12, 2))]
    price: Decimal,
    text: Option<String>,
    raw: Bytes,
    flag: bool,
    day: Date,
    wait: TimeDelta,
    device: Device,
    geo: Option<Geo>,
    counts: BTreeMap<String, Vec<i8>>,
}

pipeline! {
    fn summary(rows: Table<Wide>) -> {
        key: Option<f64>, n: i64, texts: i64, total: Option<i64>, average: f64, real: Option<f64>, spread: Option<f64>,
        price: Decimal, middle: Decimal, least: Option<String>, most: Date, first: Option<Geo>, last: Bytes,
        devices: Vec<Device>, flips: i64,
    } {
        rows.group_by(key).agg(
            n = count(),
            texts = count_distinct(text),
            total = sum(small).filter(|flag| flag),
            average = mean(big),
            real = sum(real),
            spread = stddev(small),
            price = sum(price),
            middle = median(price),
            least = min(text),
            most = max(day),
            first = first(geo),
            last = last(raw),
            devices = collect(device),
            flips = fold(0, |flips, flag| (flips * 3 + i64::from(flag)) % 1000),
        )
    }
}

pipeline_test! {
    test the_table_is_as_it_stands {
        given sales = stream(shop: String, units: i64);
        flow busy = sales.group_by(shop).agg(units = sum(units)).filter(|units| units < 10);
        expect sales.agg(n = count(), most = max(units)) == [(n, most), (0, null)];
        send sales [("north", 2), ("south", 3), ("north", 4)];
        expect busy == [(shop, units), ("north", 6), ("south", 3)];
        send sales [("north", 4)];
        expect busy == [(shop, units), ("south", 3)];
        expect sales.pivot(shop in [north, south, east], count()) == [(north, south, east), (3, 1, 0)];
    }

    #[keep_order]
    #[cases(64)]
    test every_aggregate_survives_a_restart {
        given live: Wide = stream();
        given before: Wide = any(key in [null, 0.0, -0.0, 1.5]);
        given after: Wide = any(key in [0.0, 1.5, 2.5]);
        send live before;
        expect summary(live) == summary(before);
        send live after;
        expect summary(live).drop(first, last, devices, flips) == summary(before.union(after)).drop(first, last, devices, flips);
    }

    #[cases(64)]
    test every_type_survives_a_restart {
        given live: Wide = stream();
        send live any();
        close live;
        expect live.map(at = Timestamp::UNIX_EPOCH).window(at, tumbling(1m)).over(n = count()).drop(at, window_start, window_end, n)
            == live;
    }

    test a_pick_outlives_many_sends {
        given events: super::Event = stream();
        send events rows((0..300).map(|id| super::Event { id, key: Some(id.min(2)), at: super::second(0) }));
        expect events.group_by(key).agg(last = last(id), most = max(id).filter(|id| id > 0))
            == [(key, last, most), (0, 0, null), (1, 1, 1), (2, 299, 299)];
    }
}
