//! The mistakes that can be made only with the feature `files`, which `ui-tests` builds without.

use quote::quote;

use super::{Compiler, errors};

#[test]
fn each_mistake_gives_one_error() {
    for (statements, words) in [
        ("expect file(\"a.csv\").select(x) succeeds;", "nothing says what columns this file has"),
        ("given t = file(\"a.csv\"); expect t.select(x) == t;", "`given t: Row = file(…);`"),
        ("given t = file(\"a.csv\"); expect [(x), (1)] succeeds;", "`t` is never used"),
        ("expect [(x), (1)] == file();", "takes a path first"),
        ("expect [(x), (1)] == file(header: false);", "takes a path first"),
        ("expect [(x), (1)] == file(\"a.csv\", header = false);", "as in `header: false`"),
        ("expect [(x), (1)] == file(\"a.csv\", headers: false);", "did you mean `header`"),
        ("expect [(x), (1)] contains file(\"a.csv\", trim: true, trim: true);", "given twice"),
        ("expect [(x), (1)].round_trip(Excel) succeeds;", "takes one of Avro"),
        ("expect [(x), (1)].round_trip() succeeds;", "takes one of Avro"),
    ] {
        let errors = errors(&Compiler::default().tests(&format!("test t {{ {statements} }}").parse().unwrap()));
        assert!(matches!(&errors[..], [only] if only.contains(words)), "{statements}: {errors:?}");
    }
}

#[test]
fn a_pipeline_reads_no_file() {
    let errors = errors(&Compiler::default().pipelines(&quote!(fn f() -> { x: i64 } { file("a.csv") })));
    assert!(matches!(&errors[..], [only] if only.contains("take this table as a parameter")), "{errors:?}");
}
