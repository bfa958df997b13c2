//! Each mistake with `main!` gets one compile error.

#[test]
fn each_gets_one_error() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
