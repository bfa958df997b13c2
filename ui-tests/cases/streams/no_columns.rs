use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream();
        expect s == [];
    }
}

fn main() {}
