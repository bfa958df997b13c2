//! Ballista: the commands `scheduler` and `executor`, and the client that `run --cluster` is.

mod client;
mod codec;
mod connection;
pub mod executor;
mod identity;
mod log;
mod order;
mod pins;
mod recovery;
pub mod scheduler;

use std::net::{IpAddr, TcpStream};
use std::time::{Duration, Instant};

pub use client::Cluster;
pub use order::Delivery;
pub use pins::Pins;
use tonic::transport::Endpoint;

use crate::address::is_host_and_port;

/// A task's message lists every file of the job.
const MOST_MESSAGE_BYTES: usize = 1 << 30;
/// How long a process waits for another that it needs to come up.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(20);
/// How often a connection is pinged, and how long the answer may take.
const PING: Duration = Duration::from_secs(5);
const SILENCE: Duration = Duration::from_secs(15);

/// `HOST:PORT`, with or without `df://` before it.
pub fn scheduler_address(text: &str) -> Result<String, &'static str> {
    let address = text.strip_prefix("df://").unwrap_or(text).trim_end_matches('/');
    if is_host_and_port(address) { Ok(address.into()) } else { Err("a scheduler is written df://HOST:PORT") }
}

/// Makes a connection fail, and not hang, when the other end stands still.
fn watched(endpoint: Endpoint) -> Endpoint {
    endpoint.connect_timeout(SILENCE).http2_keep_alive_interval(PING).keep_alive_timeout(SILENCE)
}

/// A connection to `scheduler` that says which binary this is.
fn endpoint(scheduler: &str, binary: &str) -> Result<Endpoint, tonic::transport::Error> {
    watched(Endpoint::new(format!("http://{scheduler}"))?).user_agent(binary)
}

/// Gives `scheduler` some time to come up, and says from which of this machine's addresses it is reached.
fn reach(scheduler: &str, patience: Duration) -> std::io::Result<IpAddr> {
    let start = Instant::now();
    loop {
        match TcpStream::connect(scheduler) {
            Err(_) if start.elapsed() < patience => std::thread::sleep(PAUSE),
            connected => return Ok(connected?.local_addr()?.ip()),
        }
    }
}
