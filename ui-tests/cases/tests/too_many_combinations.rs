use pipeline_test::prelude::*;

pipeline_test! {
    test example(
        a in [1, 2, 3, 4, 5, 6, 7, 8, 9],
        b in [1, 2, 3, 4, 5, 6, 7, 8, 9],
        c in [1, 2, 3, 4, 5, 6, 7, 8, 9],
        d in [1, 2, 3, 4, 5, 6, 7, 8, 9],
    ) {
        expect [(n), (a), (b), (c), (d)] succeeds;
    }
}

fn main() {}
