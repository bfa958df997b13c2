use pipeline_test::prelude::*;

pipeline_test! {
    test example {
        given s = stream(at: Timestamp, window_start: Timestamp);
        expect s.window(at, tumbling(1m)).group_by(window_start).agg(n = count()) == [];
    }
}

fn main() {}
