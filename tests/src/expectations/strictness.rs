//! Values that are nearly the same, and must not be taken for each other.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

#[derive(Schema, Clone)]
struct Note {
    text: Option<String>,
    weight: f64,
}

#[derive(Schema, Clone)]
struct Fee {
    #[schema(decimal(6, 2))]
    amount: Decimal,
}

fail_as_noted!(nulls, floats, text_and_integers, nested_values, decimals, times);

pipeline_test! {
    #[should_panic]
    test nulls {
        given t = [(n: Option<i64>, s: Option<String>, x: Option<f64>, b: Option<bool>, l: Option<Vec<i64>>), (null, null, null, null, null)];
        expect t == [(n, s, x, b, l), (null, null, null, null, null)];
        // fails: (0 match)
        expect t == [(n, ..), (0)];
        // fails: (0 match)
        expect t == [(s, ..), ("")];
        // fails: (0 match)
        expect t == [(s, ..), ("null")];
        // fails: (0 match)
        expect t == [(x, ..), (f64::NAN)];
        // fails: (0 match)
        expect t == [(x, ..), (0)] within 1000;
        // fails: (0 match)
        expect t == [(b, ..), (false)];
        // fails: (0 match)
        expect t == [(l, ..), ([])];
        // fails: (0 match)
        expect t.map(n = || Some(0)) == [(n, ..), (null)];
    }

    #[should_panic]
    test floats {
        let above_one = |steps: u64| f64::from_bits(1f64.to_bits() + steps);
        expect [(a, b), (0.1, 0.2)].map(x = |a, b| a + b) == [(x, ..), (0.3)];
        expect [(x), (1.0)] == [(x), (above_one(4))];
        // fails: (0 match)
        expect [(x), (1.0)] == [(x), (above_one(5))];
        // fails: (0 match)
        expect [(x: f32), (1.0)] == [(x), (1f32.next_up())];
        // fails: (0 match)
        expect [(x), (1e-300)] == [(x), (0)];
        expect [(x), (f64::NAN), (f64::INFINITY), (-0.0)] == [(x), (-f64::NAN), (f64::INFINITY), (0)];
        // fails: (0 match)
        expect [(x), (f64::NAN)] == [(x), (f64::INFINITY)];
        // fails: (0 match)
        expect [(x), (f64::INFINITY)] == [(x), (f64::MAX)];
        // fails: (0 match)
        expect [(x), (f64::INFINITY)] == [(x), (f64::NEG_INFINITY)];
    }

    #[should_panic]
    test text_and_integers {
        // fails: (0 match)
        expect [(s), ("a ")] == [(s), ("a")];
        // fails: (0 match)
        expect [(s), ("e\u{301}")] == [(s), ("\u{e9}")];
        // fails: (0 match)
        expect [(s), ("a text that is too long to be inlined: 1")] == [(s), ("a text that is too long to be inlined: 2")];
        // fails: (0 match)
        expect [(a, b), ("ab", "c")] == [(a, b), ("a", "bc")];
        // fails: (0 match)
        expect [(n), (9007199254740993)] == [(n), (9007199254740992)];
    }

    #[should_panic]
    test nested_values {
        given t = [
            (list: Vec<Option<i64>>, lists: Vec<Vec<i64>>, map: BTreeMap<String, Option<i64>>, note: Option<Note>),
            ([1, null], [[1], []], {"a": null, "b": 1}, Note { text: null, weight: 0.3 }),
        ];
        expect t == [(list, lists, map, note), ([1, null], [[1], []], {"b": 1, "a": null}, Note { text: null, weight: 0.1 + 0.2 })];
        // fails: (0 match)
        expect t == [(list, ..), ([1, 0])];
        // fails: (0 match)
        expect t == [(list, ..), ([null, 1])];
        // fails: (0 match)
        expect t == [(list, ..), ([1])];
        // fails: (0 match)
        expect t == [(lists, ..), ([[], [1]])];
        // fails: (0 match)
        expect t == [(map, ..), ({"b": 1})];
        // fails: (0 match)
        expect t == [(note, ..), (Note { text: "", weight: 0.3 })];
        // fails: (0 match)
        expect t == [(note, ..), (null)];
    }

    #[should_panic]
    test decimals {
        given t = [(#[schema(decimal(12, 2))] price: Decimal), (1.50)];
        expect t == [(price), (1.5)];
        expect t == [(price), (1.500000)];
        // fails: 1.504
        expect t == [(price), (Decimal::new(1504, 3))];
        // fails: 1.504
        expect [(fee), (Fee { amount: 1.5 })] == [(fee), (Fee { amount: 1.504 })];
        // fails: 1.504
        expect t == [(price), (1.504)];
        // fails: (0 match)
        expect t == [(price), (1.500000000000000001)];
        // fails: (0 match)
        expect t == t.map(price = |price| price + Decimal::new(1, 3));
    }

    #[should_panic]
    test times {
        given t = [(day: Date, at: Timestamp), ("0001-01-01", "9999-12-31T23:59:59.999999Z"), ("9999-12-31", "0001-01-01 00:00")];
        expect t.agg(day = min(day), at = max(at)) == [(day, at), ("0001-01-01", "9999-12-31 23:59:59.999999")];
        // fails: (0 match)
        expect t.agg(at = max(at)) == [(at), ("9999-12-31 23:59:59.999998")];
        // fails: (0 match)
        expect t.agg(day = min(day)) == [(day), ("0001-01-02")];
        given fine = [(#[schema(nanos)] at: Timestamp), ("2027-01-01T00:00:00.000000001Z")];
        // fails: (0 match)
        expect fine == [(at), ("2027-01-01 00:00")];
        // fails: (0 match)
        expect [(at: Timestamp), ("2027-01-01 00:00")] == [(at), ("2027-01-01T00:00:00.000000001Z")];
    }
}
