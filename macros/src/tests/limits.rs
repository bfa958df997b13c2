//! Input at a stated limit is taken, and input past it gets one clear error.

use super::{Compiler, errors};
use crate::tokens::MAX_DEPTH;

fn errors_of(tests: &str) -> Vec<String> {
    errors(&Compiler::default().tests(&tests.parse().unwrap()))
}

#[test]
fn parameters_make_at_most_4096_tests() {
    let test = |sizes: &[usize]| {
        let axis = |(index, &size): (usize, &usize)| format!("p{index} in {:?},", Vec::from_iter(0..size));
        let axes: String = sizes.iter().enumerate().map(axis).collect();
        errors_of(&format!("test t({axes}) {{ expect [(n), (p0)] succeeds; }}"))
    };
    assert_eq!(test(&[64, 64]), [""; 0]);
    for sizes in [&[17, 241][..], &[2; 100]] {
        let errors = test(sizes);
        assert!(matches!(&errors[..], [only] if only.contains("more than 4096 tests")), "{errors:?}");
    }
}

#[test]
fn brackets_nest_at_most_64_deep() {
    // The test's own braces are the first.
    let test = |depth: usize| {
        errors_of(&format!(
            "test t {{ expect {}[(n), (1)]{} succeeds; }}",
            "(".repeat(depth - 3),
            ")".repeat(depth - 3)
        ))
    };
    assert_eq!(test(MAX_DEPTH), [""; 0]);
    for depth in [MAX_DEPTH + 1, 1000] {
        let errors = test(depth);
        assert!(matches!(&errors[..], [only] if only.contains("more than 64 deep")), "{errors:?}");
    }
}
