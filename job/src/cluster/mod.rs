//! Ballista: the commands `scheduler` and `executor`, and the client that `run --cluster` is.

mod client;
mod codec;
pub mod executor;
mod identity;
mod log;
mod order;
mod pins;
pub mod scheduler;

use std::time::Duration;

use ballista_core::utils::{GrpcClientConfig, create_grpc_client_endpoint};
pub use client::Cluster;
pub use order::Delivery;
pub use pins::Pins;
use tonic::transport::Endpoint;

use crate::address::is_host_and_port;

/// A task's message lists every file of the job.
const MOST_MESSAGE_BYTES: usize = 1 << 30;
/// How long a process waits for another that it needs to come up.
const PATIENCE: Duration = Duration::from_secs(10);
/// How often a connection is pinged. One that does not answer within 20 s is given up.
const PING_SECONDS: u64 = 5;

/// `HOST:PORT`, with or without `df://` before it.
pub fn scheduler_address(text: &str) -> Result<String, &'static str> {
    let address = text.strip_prefix("df://").unwrap_or(text).trim_end_matches('/');
    if is_host_and_port(address) { Ok(address.into()) } else { Err("a scheduler is written df://HOST:PORT") }
}

/// A connection to `scheduler` that says which binary this is.
fn endpoint(scheduler: &str, binary: &str) -> Result<Endpoint, tonic::transport::Error> {
    let config = GrpcClientConfig { http2_keepalive_interval_seconds: PING_SECONDS, ..GrpcClientConfig::default() };
    create_grpc_client_endpoint(format!("http://{scheduler}"), Some(&config))?.user_agent(binary)
}

/// The innermost cause, since the outer ones say only "transport error".
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
