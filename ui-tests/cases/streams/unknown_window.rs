use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        expect s.window(at, hopping(1m)).agg(n = count()) == [];
    }
}

fn main() {}
