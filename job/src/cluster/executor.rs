//! The command `executor`.

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::{Arc, OnceLock, mpsc};

use ballista_core::error::BallistaError;
use ballista_core::extension::SessionConfigExt;
use ballista_core::utils::default_config_producer;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use clap::{ArgMatches, Command, value_parser};
use pipeline_test::Error;
use pipeline_test::job::catch;

use super::codec::Codec;
use super::order::Order;
use super::scheduler::HEARTBEAT_SECONDS;
use super::{MOST_MESSAGE_BYTES, PATIENCE, PAUSE, endpoint, identity, log, reach, scheduler_address, watched};
use crate::lowering::memory::Budget;
use crate::lowering::waiting::RUNTIME;
use crate::lowering::{Planned, Work, fault};
use crate::options::option;
use crate::program::{Program, print};
use crate::{Failure, engines, spilling};

/// How many sorts, joins and shuffles of one partition hold rows at once.
const HOLDERS: usize = 4;
/// How many orders are kept planned.
const REMEMBERED: usize = 8;
/// How Ballista's warnings start when it gives up on a report. It tells of that in no other way.
const UNREPORTED: [&str; 2] = ["Fail to update tasks", "Fail to connect to scheduler"];

pub fn command() -> Command {
    let bind = "Where it listens: on this port and the next, or on any two that are free";
    Command::new("executor").about("Does the work of a scheduler's jobs").args([
        option("scheduler", "HOST:PORT", "The scheduler to join").value_parser(scheduler_address).required(true),
        option("bind", "HOST[:PORT]", bind).default_value("127.0.0.1"),
        option("cores", "N", "How many partitions it works on at once [default: all cores]")
            .value_parser(value_parser!(u16).range(1..)),
        engines::memory_option(),
    ])
}

/// The address to listen on, and its two ports.
fn ports(bind: &str) -> io::Result<(IpAddr, [u16; 2])> {
    let mut addresses = bind.to_socket_addrs().or_else(|_| (bind.trim_matches(['[', ']']), 0).to_socket_addrs())?;
    let first = addresses.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let second = SocketAddr::new(first.ip(), if first.port() == 0 { 0 } else { first.port().saturating_add(1) });
    // Ballista binds them itself, and cannot be told to take any.
    let listeners = [TcpListener::bind(first)?, TcpListener::bind(second)?];
    Ok((first.ip(), [listeners[0].local_addr()?.port(), listeners[1].local_addr()?.port()]))
}

fn host(address: IpAddr) -> String {
    if address.is_ipv6() { format!("[{address}]") } else { address.to_string() }
}

type Answer = Result<Arc<Planned>, Error>;

/// What the main thread is told. Only it can call the pipeline.
enum Event {
    Order(Arc<[u8]>, mpsc::Sender<Answer>),
    Joined,
    /// The scheduler has not heard that a task has ended, and would wait for it while this executor lives.
    Unreported,
    Stopped(Result<(), BallistaError>),
}

fn work(events: mpsc::Sender<Event>, order: Arc<[u8]>) -> Work {
    let (asked, answer) = (order.clone(), OnceLock::new());
    let ask = move || {
        let (sender, receiver) = mpsc::channel();
        drop(events.send(Event::Order(asked.clone(), sender)));
        receiver.recv().unwrap_or_else(|_| Err(fault::plain("the executor has stopped")))
    };
    Work { order, planned: Arc::new(move || answer.get_or_init(&ask).clone()) }
}

fn planned(program: &Program<'_>, order: &[u8]) -> Answer {
    let order: Order = serde_json::from_slice(order).map_err(|error| fault::plain(error.to_string()))?;
    let planned = catch(|| order.planned(program)).map_err(|panic| fault::plain(panic.to_string()))?;
    Ok(Arc::new(planned?))
}

pub fn run(program: &Program<'_>, matches: &ArgMatches) -> Result<(), Failure> {
    let [scheduler, bind] = ["scheduler", "bind"].map(|name| matches.get_one::<String>(name).expect("it is given"));
    let cores = matches.get_one::<u16>("cores").map_or_else(spilling::cores, |&cores| cores.into());
    let limit = engines::take_memory(matches);
    let unjoined = |cause: String| Failure::at(format!("cannot join the scheduler at {scheduler}").as_ref(), cause);
    let endpoint = endpoint(scheduler, &identity::own()?).map_err(|cause| unjoined(cause.to_string()))?;
    let own = reach(scheduler, PATIENCE).map_err(|cause| unjoined(cause.to_string()))?;
    let (address, [port, grpc_port]) = ports(bind).map_err(|cause| Failure::at(bind.as_ref(), cause))?;
    if address.is_loopback() && !own.is_loopback() {
        return Err(unjoined(format!("it could not reach this executor on {address}; add --bind {}", host(own))));
    }
    let folder = engines::scratch_folder()?;
    let runtime = Budget::new(limit, HOLDERS * cores).into_runtime(Some(folder.path())).map_err(fault::of)?;
    let (sender, events) = mpsc::channel();
    let (asker, reached) = (sender.clone(), host(if address.is_unspecified() { own } else { address }));
    let config = ExecutorProcessConfig {
        bind_host: host(address),
        external_host: Some(reached.clone()),
        port,
        grpc_port,
        vcores: cores,
        work_dir: Some(folder.path().to_str().ok_or_else(|| Failure::at(folder.path(), "it must be UTF-8"))?.into()),
        grpc_max_decoding_message_size: MOST_MESSAGE_BYTES as u32,
        grpc_max_encoding_message_size: MOST_MESSAGE_BYTES as u32,
        executor_heartbeat_interval_seconds: HEARTBEAT_SECONDS,
        // This leaves our own budget in place.
        memory_pool_size: Some(0),
        override_runtime_producer: Some(Arc::new(move |_| Ok(runtime.clone()))),
        override_physical_codec: Some(Arc::new(Codec::new(move |order| work(asker.clone(), order)))),
        override_config_producer: Some(Arc::new(|| {
            let to_others = Arc::new(|endpoint| Ok(watched(endpoint)));
            default_config_producer().with_ballista_override_create_grpc_client_endpoint(to_others)
        })),
        // Whatever name the scheduler gives itself, it is reached where the user said.
        override_create_grpc_client_endpoint: Some(Arc::new(move |_| Ok(endpoint.clone()))),
        ..ExecutorProcessConfig::default()
    };
    let (health, joined, stopper) = (config.health.clone(), sender.clone(), sender.clone());
    RUNTIME.spawn(async move { sender.send(Event::Stopped(start_executor_process(Arc::new(config)).await)) });
    RUNTIME.spawn(async move {
        while !health.is_ready() {
            tokio::time::sleep(PAUSE).await;
        }
        joined.send(Event::Joined)
    });
    log::warn_if_open(address);
    let mut known: VecDeque<(Arc<[u8]>, Arc<Planned>)> = VecDeque::new();
    loop {
        match events.recv().map_err(|_| Failure::Run("the executor has stopped".into()))? {
            Event::Joined => {
                let stop = stopper.clone();
                log::start(move |warning| {
                    if UNREPORTED.iter().any(|start| warning.starts_with(start)) {
                        drop(stop.send(Event::Unreported));
                    }
                });
                print(&format!("executor: {reached}:{port}, for df://{scheduler}\n"))?;
            }
            Event::Order(order, answer) => {
                let remembered = known.iter().find(|(known, _)| *known == order).map(|(_, it)| Ok(it.clone()));
                drop(answer.send(remembered.unwrap_or_else(|| {
                    known.truncate(REMEMBERED - 1);
                    planned(program, &order).inspect(|planned| known.push_front((order, planned.clone())))
                })));
            }
            Event::Unreported => {
                let problem = "cannot report to the scheduler, so this executor stops, and counts as lost";
                return Err(Failure::at(scheduler.as_ref(), problem));
            }
            Event::Stopped(Ok(())) => return Ok(()),
            Event::Stopped(Err(BallistaError::GrpcError(status))) => return Err(unjoined(status.message().into())),
            Event::Stopped(Err(other)) => return Err(unjoined(other.to_string())),
        }
    }
}
