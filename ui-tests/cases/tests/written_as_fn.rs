use pipeline_test::prelude::*;

pipeline_test! {
    #[test]
    fn a() {
        given t = [(x), (1)];
        expect t succeeds;
    }
}

fn main() {}
