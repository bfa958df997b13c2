use pipeline_test::prelude::*;

pipeline_test! {
    given t = [(x), (1, 2)];
    test a {
        expect t succeeds;
    }
    test b {
        expect t succeeds;
    }
}

fn main() {}
