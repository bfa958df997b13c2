use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(n), (1)];
        restart;
        expect t == [];
    }
}

fn main() {}
