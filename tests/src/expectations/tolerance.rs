//! `within`.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

#[derive(Schema, Clone)]
struct Reading {
    count: i64,
    level: f64,
}

fail_as_noted!(amounts, never_integers, infinities, nested_floats, pairing);

pipeline_test! {
    given t = [(n, x, price: Decimal), (10, 1.00, 1.00)];

    #[should_panic]
    test amounts {
        expect t == [(n, x, price), (10, 1.01, 0.99)] within 0.01;
        // fails: 1 row differs
        expect t == [(n, x, price), (10, 1.0101, 1)] within 0.01;
        // fails: 1 row differs
        expect t == [(n, x, price), (10, 1, 1.010000000000000001)] within 0.01;
        expect t == [(n, x, price), (10, 1.5, 1.01)] within (x: 0.5, price: 0.01);
        // fails: 1 row differs
        expect t == [(n, x, price), (10, 1.01, 1.01)] within (price: 0.01);
        expect t contains [(x, ..), (1.1)] within 0.1;
        expect t == t.map(x = |x| x + 0.05) within 0.1;
        // fails: 1 row differs
        expect t == t.map(x = |x| x + 0.2) within 0.1;
    }

    #[should_panic]
    test never_integers {
        // fails: 1 row differs
        expect t == [(n, x, price), (11, 1, 1)] within 5;
        // fails: applies only to floats and decimals
        expect t == [(n, ..), (10)] within 5;
    }

    #[should_panic]
    test infinities {
        given far = [(x), (f64::INFINITY)];
        expect far == [(x), (f64::INFINITY)] within 0.1;
        // fails: (0 match)
        expect far == [(x), (f64::MAX)] within 1e308;
        // fails: (0 match)
        expect t == [(x, ..), (f64::INFINITY)] within 0.1;
        // fails: (0 match)
        expect t == [(x, ..), (f64::NAN)] within 0.1;
        // fails: (0 match)
        expect [(x), (1e300)] == [(x), (1.0001e300)] within 0.1;
    }

    #[should_panic(expected = "a tolerance is finite")]
    test an_infinite_tolerance_is_refused {
        expect t == [(x, ..), (2)] within f64::INFINITY;
    }

    #[should_panic]
    test nested_floats {
        given deep = [(list: Vec<f64>, map: BTreeMap<String, f32>, reading), ([1, 2], {"a": 1}, Reading { count: 1, level: 1 })];
        expect deep == [(list, map, reading), ([1.05, 2], {"a": 0.95}, Reading { count: 1, level: 1.05 })] within 0.1;
        // fails: (0 match)
        expect deep == [(list, ..), ([1, 2.2])] within 0.1;
        // fails: (0 match)
        expect deep == [(reading, ..), (Reading { count: 2, level: 1 })] within 5;
    }

    #[should_panic]
    test pairing {
        // Sorted by `x`, or taken by first fit, these rows would meet the wrong partners.
        given points = [(x, y), (1.00, 5.0), (1.05, 9.0)];
        expect points == [(x, y), (1.04, 5), (1.01, 9)] within 0.1;
        expect [(x), (1.0), (1.2)] == [(x), (1.1), (0.9)] within 0.1;
        // fails: (1 matches)
        expect [(x), (1.0), (2.0)] == [(x), (1.05), (0.95)] within 0.1;
    }
}
