//! Joins and `union`.

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

fail_as_noted!(null_keys_never_join);

pipeline_test! {
    given orders = [(user_id, qty), (1, 5), (1, 6), (2, 7)];
    given users = [(id, name), (1, "ann"), (3, null)];

    test each_kind {
        expect orders.join(users, user_id == id) == [(user_id, qty, name), (1, 5, "ann"), (1, 6, "ann")];
        expect orders.left_join(users, user_id == id) == [(user_id, qty, name), (1, 5, "ann"), (1, 6, "ann"), (2, 7, null)];
        expect orders.right_join(users, user_id == id) == [(user_id, qty, name), (1, 5, "ann"), (1, 6, "ann"), (3, null, null)];
        expect orders.full_join(users, user_id == id) == [(user_id, qty, ..), (1, 5), (1, 6), (2, 7), (3, null)];
        expect users.semi_join(orders, id == user_id) == [(id, name), (1, "ann")];
        expect users.anti_join(orders, id == user_id) == [(id, name), (3, null)];
        expect orders.cross_join(users) == [(qty, id, ..), (5, 1), (6, 1), (7, 1), (5, 3), (6, 3), (7, 3)];
    }

    test a_missing_side_is_optional_once {
        expect orders.full_join(users, user_id == id).all(|user_id, qty, name| {
            let (key, qty, name): (i64, Option<i64>, Option<&str>) = (user_id, qty, name);
            qty.is_none() == (key == 3) && name.is_some() == (key == 1)
        });
    }

    test a_condition_is_part_of_the_match {
        expect orders.left_join(users, user_id == id, |qty, name| qty > 5 && name.is_some()) == [(qty, name, ..), (5, null), (6, "ann"), (7, null)];
        expect orders.anti_join(users, user_id == id, |qty| qty > 5) == [(qty, ..), (5), (7)];
        expect orders.join(users, |user_id, id| user_id < id) == [(qty, id, ..), (5, 3), (6, 3), (7, 3)];
    }

    test equal_names_and_several_keys {
        given rates = [(user_id, qty, rate), (1, 5, 0.5), (1, 7, 0.7), (2, 7, 0.9), (2, 7, 1)];
        expect orders.join(rates, user_id, qty) == [(user_id, qty, rate), (1, 5, 0.5), (2, 7, 0.9), (2, 7, 1)];
        expect orders.join(orders.rename(other = qty), user_id, |qty, other| qty < other) == [(user_id, qty, other), (1, 5, 6)];
    }

    #[should_panic]
    test null_keys_never_join {
        given left = [(x, l), (null, 1), (0.0, 2), (f64::NAN, 3)];
        given right = [(x, r), (null, 1), (-0.0, 2), (-f64::NAN, 3)];
        expect left.join(right, x) == [(l, r, ..), (2, 2), (3, 3)];
        // fails: 1 row is missing
        expect left.join(right, x) == [(l, r, ..), (1, 1), (2, 2), (3, 3)];
        expect left.full_join(right, x) == [(l, r, ..), (1, null), (null, 1), (2, 2), (3, 3)];
        expect left.anti_join(right, x) == [(x, l), (null, 1)];
    }

    test keys_of_different_encodings_meet_by_value {
        given coarse = [(#[schema(decimal(5, 1))] price: Decimal, at: Timestamp), (1.5, "2027-01-01 00:00"), (2, "2027-01-01 00:00")];
        given fine = [(price: Decimal, #[schema(nanos)] at: Timestamp), (1.50, "2027-01-01 00:00"), (2.04, "2027-01-01T00:00:00.000000001Z")];
        expect coarse.join(fine, price, at) == [(price, ..), (1.5)];
        expect coarse.full_join(fine, price, at) == [(price, ..), (1.5), (2), (2.04)];
        expect coarse.union(fine).distinct() == [(price, ..), (1.5), (2), (2.04)];
    }

    test union_matches_by_name_and_keeps_duplicates {
        expect orders.union([(qty, user_id), (7, 2), (null, 9)]) == [(user_id, qty), (1, 5), (1, 6), (2, 7), (2, 7), (9, null)];
    }
}
