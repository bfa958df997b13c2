use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        expect s.window(at, tumbling(1m)).window(at, tumbling(1h)).agg(n = count()) == [];
    }
}

fn main() {}
