//! Every column type, in every place that a column can stand.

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
struct Trip {
    stops: Vec<Option<Geo>>,
    #[schema(decimal(6, 2))]
    fare: Decimal,
    seen: BTreeMap<Device, Vec<Date>>,
}

/// Each line has a type and two of its cells, the lower first.
macro_rules! types {
    ($($name:ident: $ty:ty = ($($low:tt)*) < ($($high:tt)*);)*) => {$(
        mod $name {
            use super::*;

            pipeline_test! {
                given t = [(id: i64, x: $ty), (1, $($high)*), (2, $($low)*), (3, $($high)*)];

                test is_a_value_and_a_key {
                    flow gaps = t.union([(id: i64, x: Option<$ty>), (4, null)]);
                    expect t.map(y: $ty = |x| x).map(z = |y| Some(y)).flat_map(x = |z| z) == t.map(y = |x| x, z = |x| x);
                    expect gaps.sort_by(desc(x)).select(x) == [(x), ($($high)*), ($($high)*), ($($low)*), (null)] in order;
                    expect gaps.group_by(x).agg(n = count()) == [(x, n), ($($low)*, 1), ($($high)*, 2), (null, 1)];
                    expect gaps.join(gaps.select(x).distinct(), x) == t;
                    expect gaps.pivot(x in [low = $($low)*, high = $($high)*, ..], sum(id)) == [(low, high), (2, 4)];
                    expect gaps.sort_by(id).agg(min = min(x), last = last(x), n = count_distinct(x), all = collect(x))
                        == [(min, last, n, all), ($($low)*, $($high)*, 2, [$($high)*, $($low)*, $($high)*])];
                    expect gaps.sort_by(id).over(x = lag(x)).fill_null(x = $($low)*) contains [(id, x), (1, $($low)*), (2, $($high)*)];
                }

                #[should_panic(expected = "1 row differs")]
                test is_compared {
                    expect t == [(id, x), (1, $($high)*), (2, $($high)*), (3, $($high)*)];
                }
            }
        }
    )*};
}

types! {
    bools: bool = (false) < (true);
    i8s: i8 = (-128) < (127);
    i16s: i16 = (-32768) < (32767);
    i32s: i32 = (i32::MIN) < (3);
    i64s: i64 = (-9223372036854775808) < (i64::MAX);
    u8s: u8 = (0) < (255);
    u16s: u16 = (1) < (65535);
    u32s: u32 = (1) < (4294967295);
    u64s: u64 = (1) < (18446744073709551615);
    f32s: f32 = (-0.1) < (f32::INFINITY);
    f64s: f64 = (2) < (f64::NAN);
    strings: String = ("") < ("größer than twelve bytes");
    bytes: Bytes = (b"\0") < (b"\xff\0");
    decimals: Decimal = (-0.000000000000000001) < (19.99);
    dates: Date = ("0001-01-01") < ("9999-12-31");
    timestamps: Timestamp = ("0001-01-01T00:00:00Z") < ("9999-12-31 23:59:59.999999");
    local_times: NaiveDateTime = ("1969-12-31T23:59:59.5") < ("2027-01-31 10:00");
    durations: TimeDelta = (-500ms) < (1d);
    lists: Vec<String> = (["a"]) < (["a", ""]);
    lists_of_lists: Vec<Vec<Option<f64>>> = ([[1.5], []]) < ([[2, null]]);
    maps: BTreeMap<String, i64> = ({}) < ({"k": 1, "a": 2});
    structs: Geo = (Geo { lat: 1, name: "x" }) < (Geo { lat: 2.5, name: null });
    enums: Device = (Device::Phone) < (Device::Desktop);
    deep: Trip = (Trip { stops: [], fare: 1.25, seen: {} })
        < (Trip { stops: [Geo { lat: 0, name: "" }, null], fare: 0, seen: {Device::Phone: ["2027-01-01"]} });
}

pipeline_test! {
    test closures_get_plain_rust_values {
        given t = [
            (raw, tags, counts, geo, device, wait, maybe: Option<Bytes>),
            (b"ab", ["x", "y"], {"k": 1}, Geo { lat: 1, name: "g" }, Device::Phone, 90s, b"c"),
        ];
        expect t.all(|raw, tags, counts, geo, device, wait, maybe| {
            let (raw, maybe): (&[u8], Option<&[u8]>) = (raw, maybe);
            let (tags, counts): (Vec<String>, BTreeMap<String, i64>) = (tags, counts);
            raw == b"ab" && maybe == Some(b"c") && tags == ["x", "y"] && counts["k"] == 1
                && geo == Geo { lat: 1.0, name: Some("g".into()) } && device == Device::Phone && wait > 1m
        });
        expect t.map(heads = |tags| tags.iter().map(|tag| tag.len()).collect::<Vec<_>>(), geo = |geo| Geo { lat: 2.0, ..geo })
            == [(heads, geo, ..), ([1, 1], Geo { lat: 2, name: "g" })];
        expect t.pivot(device in [Phone, big = Device::Desktop], count()) == [(Phone, big), (1, 0)];
    }
}
