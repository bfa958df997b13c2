//! What the other modules share.

use std::panic::catch_unwind;

/// The panic message of a test that must fail. An `#[ignore]`d `test name { … }` is passed as `name`.
#[track_caller]
pub fn failure(test: fn()) -> String {
    let Err(payload) = catch_unwind(test) else { panic!("a test that must fail passed") };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a panic carries text").to_string(),
    }
}

#[test]
#[should_panic(expected = "a test that must fail passed")]
fn a_passing_test_has_no_failure() {
    failure(|| ());
}
