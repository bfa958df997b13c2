use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        expect s.window(user, tumbling(1m)).agg(n = count()) == [];
    }
}

fn main() {}
