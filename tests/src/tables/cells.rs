//! How cells are spelled, which type they take, and those that do not fit.

use pipeline_test::chrono::TimeZone;
use pipeline_test::chrono::Utc;
use pipeline_test::prelude::*;

use crate::support::failure;

pipeline! {
    fn since(t: { at: Timestamp, small: u8 }, start: Timestamp, least: Option<Decimal>) -> { .. } {
        t.filter(|at, small| at >= start && least.is_none_or(|least| Decimal::from(small) >= least))
    }

    fn halved(t: { price: Decimal }) -> { #[schema(decimal(3, 2))] half: Decimal } {
        t.map(half = |price| price / Decimal::TWO).select(half)
    }
}

pipeline_test! {
    test literals_say_their_type {
        given t = [(s, n, x, b, gap), ("a", 1, 1, true, null), ("b", -3, 1.5, false, 2)];
        expect t.all(|s, n, x, b, gap| {
            let _: (&str, i64, f64, bool, Option<i64>) = (s, n, x, b, gap);
            b == gap.is_none()
        });
        expect [(word), ("a")] == [(word), ("a")];
    }

    test literals_take_the_type_of_where_they_go {
        given t = [(at, small), ("2026-12-31 23:59", 9), ("2027-01-01 00:00", 2)];
        let start: Timestamp = "2026-01-01 00:00";
        let least: Decimal = 2.5;
        expect since(t, "2027-01-01", null) == [(small, ..), (2)];
        expect since(t, start, Some(least)) == [(small, ..), (9)];
        expect since([(at, small), ("2027-01-01 00:00", 3)], start, 2.5) == [(small, ..), (3)];
        expect since([], start, null) == [];
    }

    test any_expression_is_a_cell {
        let owner = String::from("me");
        let some = Some(4);
        given t = [(s: String, n: Option<i64>), (owner, 1 + 2), (owner.to_uppercase(), some), (format!("{owner}!"), None)];
        expect t == [(s, n), ("me", 3), ("ME", 4), ("me!", null)];
    }

    test times_have_several_spellings {
        let ten = Utc.with_ymd_and_hms(2027, 1, 31, 10, 0, 0).unwrap();
        given t = [(at: Timestamp), ("2027-01-31T10:00:00Z"), ("2027-01-31 10:00"), ("2027-01-31T10:00:00.000"), ("2027-01-31T12:00+02:00")];
        expect t.all(|at| at == ten);
        expect [(wait), (500ms), (30s), (1m), (2h), (1d), (-1.5h)].map(ms = |wait| wait.num_milliseconds())
            == [(ms, ..), (500), (30_000), (60_000), (7_200_000), (86_400_000), (-5_400_000)];
    }

    test a_decimal_is_read_from_its_digits {
        expect [(d: Decimal), (1234567890.123456789012345678)].map(d = |d| d.to_string()) == [(d), ("1234567890.123456789012345678")];
    }

    test a_computed_value_is_rounded_half_to_even {
        expect halved([(price), (0.01), (0.03), (-0.05)]) == [(half), (0), (0.02), (-0.02)];
        expect halved([(price), (20)]) fails "does not fit";
        expect [(d: Decimal), (2)].map(d = |d| d / Decimal::from(3)) == [(d), (0.666666666666666667)];
        expect [(wait), (1us), (3us)].map(wait = |wait| wait / 2) == [(wait), (0s), (2us)];
    }

    #[should_panic]
    test too_many_places {
        expect [(#[schema(decimal(12, 2))] price: Decimal), (1), (1.005)] succeeds;
    }

    #[should_panic]
    test too_many_digits {
        expect [(#[schema(decimal(3, 2))] price: Decimal), (10)] fails "fit";
    }

    #[should_panic]
    test too_fine_a_time {
        expect [(at: Timestamp), ("2027-01-01T00:00:00.000000001Z")] succeeds;
    }

    #[should_panic]
    test too_late_for_nanos {
        expect [(#[schema(nanos)] at: Timestamp), ("9999-01-01 00:00")] succeeds;
    }

    #[should_panic]
    test no_such_day {
        expect [(day: Date), ("2027-02-30")] succeeds;
    }

    #[should_panic]
    test no_such_argument {
        expect since([], "soon", null) == [];
    }

    #[should_panic]
    test a_key_twice {
        expect [(counts: BTreeMap<String, i64>), ({"a": 1, "a": 2})] succeeds;
    }
}

#[test]
fn a_cell_that_does_not_fit_is_named() {
    type Case = (fn(), &'static [&'static str]);
    let cases: [Case; 7] = [
        (too_many_places, &["`price`", "1.005"]),
        (too_many_digits, &["`price`", "does not fit in decimal(3, 2)"]),
        (too_fine_a_time, &["`at`", "nanos"]),
        (too_late_for_nanos, &["`at`", "nanos"]),
        (no_such_day, &["`day`", "2027-02-30"]),
        (no_such_argument, &["\"soon\""]),
        (a_key_twice, &["a key is written twice"]),
    ];
    let lacks = |(test, words): Case| {
        Some(failure(test))
            .filter(|message| !(message.contains(file!()) && words.iter().all(|word| message.contains(word))))
    };
    assert_eq!(cases.into_iter().filter_map(lacks).collect::<Vec<_>>(), [""; 0]);
}

pipeline_test! {
    /// A table of plain literals reaches the runtime as bytes, and one with any expression as values.
    test literals_mean_what_rust_says {
        given t = [
            (n: i64, large: u64, text: String, raw: Bytes, flag: Option<bool>, wait: TimeDelta, ratio: f64),
            (-0x10, 18_446_744_073_709_551_615, "é\n\u{1F600}3:\"", b"\xff\0", Some(true), -1.5h, -1e3),
            (0b11, 0o17, r#"a"b\n"#, br"\x", null, 30s, 1_0),
        ];
        expect t == [
            (n, large, text, raw, flag, wait, ratio),
            (-16_i64, u64::MAX, "é\n😀3:\"", Bytes::from(vec![255, 0]), true, TimeDelta::minutes(-90), -1000_f64),
            (3_i64, 15_u64, "a\"b\\n", Bytes::from(vec![92, 120]), null, TimeDelta::seconds(30), 10_f64),
        ];
    }
}
