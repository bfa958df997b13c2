use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        expect s.watermark(at, 10) == [];
    }
}

fn main() {}
