//! The way to a Kafka-compatible broker.

mod client;
mod scratch;
mod topic;

pub use client::{Client, Settings};
pub use scratch::ScratchTopic;
pub use topic::{Message, Topic};
