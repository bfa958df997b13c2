use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, user: String);
        watermark s;
        expect s == [];
    }
}

fn main() {}
