//! Windows, watermarks and restarts.

mod checkpoints;
mod failures;
mod joins;
mod models;
mod state;
mod statements;
mod updating;
mod windows;

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
struct Event {
    id: i64,
    key: Option<i64>,
    at: Timestamp,
}

fn second(seconds: i64) -> Timestamp {
    Timestamp::from_timestamp(seconds, 0).unwrap()
}
