use pipeline_test::prelude::*;

pipeline_test! {
    test first {
        given visits = [(browser, n), ("firefox", 1), ("chrome")]; // mistake
        given orders = [(qty: i64), ("many")]; // mistake
        expect visits.select(country) succeeds; // mistake
        expect orders.agg(total = summ(qty)) succeeds; // mistake
    }

    test second {
        expect [(name), ("ann")].agg(total = sum(name)) succeeds; // mistake
    }
}

fn main() {}
