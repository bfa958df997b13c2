use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(n), (1)];
        send t [(2)];
        expect t == [];
    }
}

fn main() {}
