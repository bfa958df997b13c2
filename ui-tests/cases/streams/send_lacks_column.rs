use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        send s [(user), ("a")];
        expect s == [];
    }
}

fn main() {}
