//! Cells on both sides of each shortcut that takes them into and out of a closure.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Day {
    number: i32,
    day: Option<Date>,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Spelled {
    text: String,
    plain: Decimal,
}

pipeline! {
    fn misread(days: Table<Day>) -> Table<Day> {
        days.filter(|number, day| day != day_numbered(number))
    }

    fn respelled(numbers: Table<Spelled>) -> Table<Spelled> {
        numbers.map((text, plain) = |text, plain| (plain.to_string(), text.parse::<Decimal>().unwrap()))
    }
}

fn day_numbered(number: i32) -> Option<Date> {
    Date::from_epoch_days(number).filter(|_| number % 1000 != 7)
}

#[test]
fn a_closure_gets_each_date_of_a_long_column() {
    let numbers = (-26_000..50_000).chain([Date::MIN.to_epoch_days(), Date::MAX.to_epoch_days()]);
    let mut days: Vec<_> = numbers.map(|number| Day { number, day: day_numbered(number) }).collect();
    days[40_000].day = Some(Date::MAX);
    let planted = [days[40_000].clone()];
    assert_eq!(misread(days).rows::<Day>().unwrap(), planted);
}

#[test]
fn a_decimal_keeps_its_value_and_loses_its_zeros() {
    let mut numbers = Vec::new();
    for size in [0, 1, 25, 1 << 32, 18_446_744_073_709_551_610, u64::MAX.into(), 1 << 64, 99_999_999_999_999_999_999] {
        for (digits, places) in (0..=18).flat_map(|places| [(size, places), (-size, places)]) {
            let plain = Decimal::from_i128_with_scale(digits, places);
            numbers.push(Spelled { text: plain.normalize().to_string(), plain });
        }
    }
    assert_eq!(respelled(numbers.clone()).rows::<Spelled>().unwrap(), numbers);
}

pipeline_test! {
    test a_part_of_a_text_outlives_the_whole {
        given t = [(v), ("  a text that is too long for a view "), ("short"), (" another text, of some length")];
        expect t.map(v = |v| if v == "short" { "a text from somewhere else" } else { v.trim() })
            == [(v), ("a text that is too long for a view"), ("a text from somewhere else"), ("another text, of some length")];
        expect t.flat_map(v = |v| v.trim().split(" for ").filter(|part| part.len() > 6))
            == [(v), ("a text that is too long"), ("another text, of some length")];
    }

    test a_decimal_fills_its_column_and_no_more {
        given t = [(#[schema(decimal(4, 2))] price: Decimal), (-9.99), (9.99)];
        expect t.map(#[schema(decimal(5, 3))] more = |price| price * Decimal::TEN).select(more) == [(more), (-99.9), (99.9)];
        expect t.map(#[schema(decimal(2, 1))] less = |price| price / Decimal::TWO).select(less) == [(less), (-5), (5)];
        expect t.map(#[schema(decimal(4, 3))] whole = |price| price.floor()) fails "overflow: -10 does not fit in decimal(4, 3)";
        expect t.map(#[schema(decimal(4, 3))] whole = |price| price.ceil()) fails "overflow: 10 does not fit in decimal(4, 3)";
    }

    test a_decimal_with_an_attribute_keeps_its_places {
        given t = [(#[schema(decimal(28, 2))] price: Decimal), (1.5), (184467440737095516.15), (-184467440737095516.16)];
        expect t.map(text = |price| price.to_string()).select(text)
            == [(text), ("1.50"), ("184467440737095516.15"), ("-184467440737095516.16")];
    }
}
