use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        expect s.join(s.rename(then = at), user, then in 1h) == [];
    }
}

fn main() {}
