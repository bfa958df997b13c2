use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        expect s.distinct(at within 1h, user) == [];
    }
}

fn main() {}
