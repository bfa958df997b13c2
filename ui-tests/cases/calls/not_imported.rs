mod jobs {
    pipeline_test::pipeline! {
        pub fn positive(t: { n: i64 }) -> { .. } {
            t.filter(|n| n > 0)
        }
    }
}

pipeline_test::pipeline_test! {
    test example {
        expect positive([(n), (1)]) succeeds;
    }
}

fn main() {}
