use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        send s [("2027-01-01", "a")];
        expect [(n), (1)] succeeds;
    }
}

fn main() {}
