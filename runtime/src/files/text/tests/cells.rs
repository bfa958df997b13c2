//! The spellings of each type, and what is ambiguous.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, TimeDelta};
use rust_decimal::Decimal;

use super::*;
use crate::columns::{Date, Timestamp};

fn column<V: Value>() -> Reading {
    reading(Format::Tsv, &[field::<V>("c")])
}

/// Each of `spellings`, which `|` parts, gives `value` alone in a file.
#[track_caller]
fn all_give<V: Value>(spellings: &str, value: &str) {
    spellings.split('|').for_each(|spelling| column::<V>().gives(format!("c\n{spelling}\n"), value));
}

#[track_caller]
fn all_refused<V: Value>(spellings: &str) {
    for spelling in spellings.split('|') {
        column::<V>().refuses(format!("c\n{spelling}\n"), &format!("line 2, column `c`: `{spelling}` "));
    }
}

#[test]
fn numbers() {
    all_give::<Decimal>("-1234.5|-1234,50|-1,234.5|-1.234,5|−1\u{a0}234,5|(1'234.50)|1234.5-|-1.2345e3", "-1234.5");
    all_give::<i64>("1234567|+1234567.0|1,234,567|1.234.567|12,34,567|01234567|1.234567E+6", "1234567");
    all_give::<u64>("18446744073709551615", "18446744073709551615");
    all_give::<Decimal>("12345678901234567890.123456789012345678", "12345678901234567890.123456789012345678");
    all_give::<f64>("-inf|-Infinity", "f64::NEG_INFINITY");
    all_give::<f64>("0,125|.125|0.125", "0.125");
    all_refused::<i8>("128|1.5|x|--1|1 2|1e|-|.|0x1|NaN|(-1)|1e99999999999");
    all_refused::<u64>("-1|18446744073709551616");
    all_refused::<f32>("1e39|1e-50|1,23,4|1.2.3|$5|5%|1,234,56.7|e5");
    all_refused::<Decimal>("0.0000000000000000001|100000000000000000000|inf");
}

#[test]
fn one_cell_settles_the_decimal_mark() {
    let prices = column::<Decimal>();
    prices.refuses("c\n7\n1,200\n", "line 3, column `c`: `1,200` can be read in two ways");
    prices.refuses("c\n1,200\n1.200\n", "give `decimal: '.'` or `decimal: ','`");
    prices.gives("c\n1,200\n3.5\n", "1200 | 3.5");
    prices.gives("c\n1,200\n1.200\n3,5\n", "1.2 | 1200 | 3.5");
    prices.gives("c\n1.200\n", "1.2");
    prices.with("decimal", ",").gives("c\n1,200\n", "1.2");
    prices.with("decimal", ",").refuses("c\n3.5\n", "the option says a decimal comma");
    prices.refuses("c\n3,5\n1\n2.5\n", "line 4, column `c`: `2.5` has a decimal point, but `3,5` earlier");
    prices.refuses("c;d\n1.200;x\n", "can be read in two ways");
    prices.refuses("c\n1,200\nx\n3.5\n", "line 3, column `c`: `x` is not");
    let counts = column::<i64>();
    counts.gives("c\n1,000\n1,200\n", "1000 | 1200");
    counts.gives("c;d\n1.200;x\n", "1200");
    counts.refuses("c\n1,000\n", "can be read in two ways");
    counts.refuses("c\n1.200\n", "`1.200` is not a value of `i64`; if it is in thousands, give the option `decimal`");
}

#[test]
fn dates_and_times() {
    all_give::<Date>(
        "2027-01-31|2027/1/31|20270131|31/01/2027|1/31/2027|31.1.2027|31 Jan 2027|31-JAN-2027|January 31st, 2027|\
         Sun, 31 Jan 2027|2027-01-31 00:00:00",
        r#""2027-01-31""#,
    );
    all_give::<Timestamp>(
        "2027-01-31T15:00:00Z|2027-01-31 15:00|2027-01-31T20:30:00.000+05:30|2027-01-31 10:00:00-05|\
         1/31/2027 3:00 PM|31/Jan/2027:16:00:00 +0100|Sun, 31 Jan 2027 15:00:00 GMT",
        r#""2027-01-31T15:00:00Z""#,
    );
    all_give::<NaiveDateTime>("2027-01-31|1/31/2027 12:00 am", r#""2027-01-31 00:00:00""#);
    all_refused::<Date>("2027-02-30|31/1/27|13/13/2027|46418|2027-01-31 10:00|2027-01/31|Ju 1 2027");
    all_refused::<Timestamp>("2027-01-31 24:00|2027-01-31 23:59:60|2027-01-31 10:00 EST|2027-01-31 10:00:00.0000001");
    all_refused::<NaiveDateTime>("2027-01-31T10:00:00Z|2027-01-31 13:00 PM|2027-01-31 10");
    column::<Timestamp>().refuses("c\n1500\n", "`time_unit: ms`");
    column::<Timestamp>().with("time_unit", "ms").gives("c\n-1500\n", r#""1969-12-31T23:59:58.500Z""#);
}

#[test]
fn one_cell_settles_the_order_of_dates() {
    let days = column::<Date>();
    days.refuses("c\n1/1/2027\n1/2/2027\n", "line 3, column `c`: `1/2/2027` can be read in two ways");
    days.refuses("c\n1/2/2027\n", "give `dates: day_first` or `dates: month_first`");
    days.gives("c\n1/2/2027\n13/2/2027\n", r#""2027-02-01" | "2027-02-13""#);
    days.gives("c\n2/13/2027\n1/2/2027\n", r#""2027-02-13" | "2027-01-02""#);
    days.gives(gzipped("c\n1/2/2027\n2/13/2027\n"), r#""2027-01-02" | "2027-02-13""#);
    days.gives("c\n01.02.2027\n", r#""2027-02-01""#);
    days.with("dates", "month_first").gives("c\n1/2/2027\n", r#""2027-01-02""#);
    days.refuses("c\n13/2/2027\n2/13/2027\n", "line 3, column `c`: `2/13/2027` has the month first, but `13/2/2027`");
    csv(&[field::<Date>("a"), field::<Date>("b")]).refuses("a,b\n13/2/2027,1/2/2027\n", "column `b`");
}

#[test]
fn durations() {
    all_give::<TimeDelta>("90m|1.5h|1h 30min|1:30:00|PT1H30M|P0DT5400S|0 days 01:30:00", "90m");
    all_give::<TimeDelta>("-22h|-22:00:00|-1 days +02:00:00", "-22h");
    all_refused::<TimeDelta>("90|1:30|P1M|1m1h|1ns|0.5ns|-1 day, 2:00:00|1,500s|9999999999999999999w");
    column::<TimeDelta>().with("time_unit", "s").gives("c\n1.5\n", "1500ms");
}

#[test]
fn booleans_enums_bytes_and_collections() {
    all_give::<bool>("TRUE|t|Yes|1", "true");
    all_give::<bool>("False|N|0", "false");
    all_refused::<bool>("2|maybe");
    all_give::<bytes::Bytes>(r"a\xFF\z", r#"b"a\xff\\z""#);
    all_give::<BTreeMap<i64, bool>>(
        r#"{"10":true,"9":false}|[[9,false],{"key":10,"value":true}]"#,
        "{9: false, 10: true}",
    );
    all_refused::<Vec<i64>>("1|[1|[1,]|[1] 2");
    column::<Vec<i64>>().refuses("c\n[1,1.5]\n", "line 2, column `c[]`: `1.5` is not a value of `i64`");
    column::<BTreeMap<i64, i64>>().refuses("c\n{\"1\":1,\"01\":2}\n", "the key `01` appears more than once");
    let devices =
        csv(&[Field::new("c", Type::enumeration("Device", &[("SmartTv", "smart_tv"), ("Pad", "Pad")], &[0, 1]))]);
    devices.gives("c\nSmart TV\npad\n", "Device::SmartTv | Device::Pad");
    devices.refuses("c\nphone\n", "`phone` is not a value of `Device`; it has `smart_tv`, `Pad`");
}
