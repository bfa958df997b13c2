//! The steps that look at one row at a time, and what their closures may use.

use std::collections::HashMap;

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

const BONUS: i64 = 100;

fn shout(text: &str) -> String {
    text.to_uppercase()
}

pipeline! {
    fn labelled(t: { n: i64 }, prefix: &str, wanted: &[i64], names: &HashMap<i64, String>) -> { label: String } {
        let prefix = prefix.trim();
        t.filter(|n| wanted.contains(&n)).map(label = |n| format!("{prefix}{}", names[&n])).select(label)
    }
}

fail_as_noted!(a_failing_step_shows_its_row);

pipeline_test! {
    given t = [(n, text), (1, "7"), (2, "x y")];

    test map_works_left_to_right {
        expect t.map(n = |n| n * 10, m = |n| n + 1, n = |n, m| format!("{n}/{m}")).drop(text) == [(n, m), ("10/11", 11), ("20/21", 21)];
        expect t.map((n, text) = |n, text| (text, n)) == [(text, n), (1, "7"), (2, "x y")];
    }

    test closures_infer_their_types {
        expect t.limit(2).map(
            big = |n| if n > 1 { 4_000_000_000 } else { 0 },
            half = || 0.5,
            length = |text| text.len(),
            small: i32 = || 7,
            maybe: Option<i32> = || 7,
            one = 1,
            day: Date = "2027-01-01",
            head = |text| &text[..1],
            early = |n| { if n == 1 { return None; } Some(n) },
        ).all(|big, half, length, small, maybe, one, day, head, early| {
            let _: (i64, f64, i64, i32, Option<i32>) = (big, half, length, small, maybe);
            let _: (i64, Date, &str, Option<i64>) = (one, day, head, early);
            (big == 0) == early.is_none() && length % 2 == 1 && maybe == Some(small)
        });
    }

    test try_map_takes_any_result {
        expect t.filter(|n| n == 1).try_map(a: u8 = |text| text.parse(), b = |text| Ok(text.parse::<i64>()? + 1))
            == [(a, b, ..), (7, 8)];
        expect t.try_map(m = |n| if n > 1 { Err(format!("{n} is too many")) } else { Ok(n) }) fails "2 is too many";
    }

    #[should_panic]
    test a_failing_step_shows_its_row {
        // fails: .try_map(…) failed: invalid digit … "x y"
        expect t.try_map(m = |text| text.parse::<i64>()) succeeds;
        // fails: n is one … "x y"
        expect t.assert(|n| n == 1, "n is one") succeeds;
        // fails: a panic at … "7"
        expect t.filter(|text| text.split(' ').nth(1).unwrap() == "y") succeeds;
    }

    test flat_map_repeats_the_other_columns {
        expect t.flat_map(word = |text| text.split_whitespace()) == [(n, text, word), (1, "7", "7"), (2, "x y", "x"), (2, "x y", "y")];
        expect t.flat_map(text = |text| text.parse::<i64>().ok()) == [(n, text), (1, 7)];
        expect t.flat_map(i = |n| 1..n).drop(text) == [(n, i), (2, 1)];
        expect t.flat_map((at, word) = |text| text.split(' ').enumerate()) == [(at, word, ..), (0, "7"), (0, "x"), (1, "y")];
    }

    test a_trap_splits_the_rows {
        flow (kept, rejected) = t.try_map(n = |n| Ok::<_, String>(-n), text = |text| text.parse::<i64>()).trap();
        expect kept == [(n, text), (-1, 7)];
        expect rejected == [(n, text, reason), (2, "x y", "invalid digit found in string")];
        flow (even, odd) = t.assert(|n| n % 2 == 0, "n is even").trap();
        expect even == [(n, text), (2, "x y")];
        expect odd satisfies |rows| rows.len() == 1 && rows[0].n == 1 && rows[0].reason.contains("n is even");
    }

    test a_trap_catches_only_its_own_step {
        flow (kept, _) = t.assert(|n| n > 1, "earlier").assert(|| true, "later").trap();
        expect kept fails "earlier";
        flow (_, rejected) = t.assert(|n| 1 / (n - 1) > 0, "positive").trap();
        expect rejected fails "divide by zero";
    }

    test columns_are_chosen_and_renamed {
        expect t.select(text) == [(text), ("7"), ("x y")];
        expect t.drop(text).rename(r#type = n).map(twice = |r#type| r#type * 2) == [(r#type, twice), (1, 2), (2, 4)];
        expect t.rename(n = text, text = n) == [(text, n), (1, "7"), (2, "x y")];
    }

    test fill_null_ends_the_option {
        given gaps = [(n, s, day: Option<Date>, tags: Option<Vec<String>>), (null, null, null, null), (1, "a", "2027-01-01", ["x"])];
        expect gaps.fill_null(n = -1, s = "?", day = "1970-01-01", tags = []).map(n = |n, s, tags| n + (s.len() + tags.len()) as i64)
            == [(n, s, day, tags), (0, "?", "1970-01-01", []), (3, "a", "2027-01-01", ["x"])];
    }

    test closures_borrow_what_they_mention {
        let owned = String::from("o");
        let numbers = Vec::from([2, 3]);
        let slice: &[i64] = &numbers;
        let names = HashMap::from([(1, "one".to_string()), (2, "two".to_string())]);
        let n = 1000;
        expect t.map(a = |n| format!("{owned}{n}"), b = |n| names[&n].as_str(), c = |text| shout(text) + &owned, d = || n + BONUS)
            .filter(|n| slice.contains(&n) && !owned.is_empty())
            == [(a, b, c, d, ..), ("o2", "two", "X Yo", 1100)];
        expect labelled(t, " #", slice, &names) == [(label), ("#two")];
        expect labelled(t, &owned, &[1], &names) == [(label), ("oone")];
    }

    test sorts_put_nulls_last_and_nan_highest {
        given floats = [(x), (null), (f64::NAN), (1), (f64::INFINITY), (-f64::NAN), (-2.5)];
        expect floats.sort_by(x) == [(x), (-2.5), (1), (f64::INFINITY), (f64::NAN), (f64::NAN), (null)] in order;
        expect floats.sort_by(desc(x)) == [(x), (f64::NAN), (f64::NAN), (f64::INFINITY), (1), (-2.5), (null)] in order;
        expect [(x, n), (-0.0, 2), (0.0, 1)].sort_by(x, n).limit(1) == [(n, ..), (1)];
    }

    test limit_takes_any_count {
        let (none, many, negative) = (0, u64::MAX, -1);
        expect t.limit(none) == [];
        expect t.limit(many) == t;
        expect t.limit(negative) fails "the limit is negative";
        expect t.filter(|| false).limit(negative) fails "the limit is negative";
    }
}

pipeline_test! {
    test a_closure_reads_any_number_of_columns {
        given t = [(a, b, c, d, e, f), (1, 2, 3, 4, "five", 6.5)];
        expect t.map(all = |f, e, d, c, b, a| format!("{a}{b}{c}{d}{e}{f}")).select(all) == [(all), ("1234five6.5")];
    }
}
