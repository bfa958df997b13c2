use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given t = [(n), (1)];
        expect t.round_trip(Avro) == t;
    }
}

fn main() {}
