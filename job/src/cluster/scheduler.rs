//! The command `scheduler`.

use std::sync::Arc;

use ballista_core::serde::protobuf::scheduler_grpc_server::SchedulerGrpcServer;
use ballista_core::utils::{GrpcServerConfig, create_grpc_server};
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use ballista_scheduler::scheduler_process::create_scheduler;
use clap::{ArgMatches, Command};
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Status};

use super::codec::Codec;
use super::recovery::{Guard, STAGE_ATTEMPTS};
use super::{MOST_MESSAGE_BYTES, identity, log};
use crate::Failure;
use crate::lowering::waiting::RUNTIME;
use crate::options::option;
use crate::parameter::time_span;
use crate::program::print;

/// A request with this header is refused while there is no executor. Ballista would let its job wait for ever.
pub const NEEDS_EXECUTOR: &str = "needs-executor";

/// How often an executor says that it is alive.
pub const HEARTBEAT_SECONDS: u64 = 1;
const LEAST_TIMEOUT_SECONDS: u64 = 3 * HEARTBEAT_SECONDS;

pub fn command() -> Command {
    let timeout = "After how long with no sign of life an executor counts as lost";
    Command::new("scheduler").about("Deals the work of `run --cluster` out to executors").args([
        option("bind", "HOST:PORT", "Where it listens. Port 0 is any free one").default_value("127.0.0.1:50050"),
        option("executor-timeout", "DURATION", timeout).value_parser(time_span).default_value("20s"),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<(), Failure> {
    let (bind, binary) = (matches.get_one::<String>("bind").expect("it has a default"), identity::own()?);
    let timeout = matches.get_one::<std::time::Duration>("executor-timeout").expect("it has a default").as_secs();
    if timeout < LEAST_TIMEOUT_SECONDS {
        return Err(Failure::Usage(format!("--executor-timeout: the least is {LEAST_TIMEOUT_SECONDS}s")));
    }
    log::start(|_| {});
    let served = RUNTIME.block_on(RUNTIME.spawn(serve(bind.clone(), binary, timeout)));
    served.unwrap_or_else(|panic| Err(panic.into())).map_err(|cause| Failure::at(bind.as_ref(), cause))
}

async fn serve(bind: String, binary: String, timeout: u64) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let listener = tokio::net::TcpListener::bind(&bind).await?;
    let address = listener.local_addr()?;
    let mut config = SchedulerConfig {
        stage_max_failures: STAGE_ATTEMPTS,
        executor_timeout_seconds: timeout,
        expire_dead_executor_interval_seconds: HEARTBEAT_SECONDS,
        no_executors_grace_period_seconds: timeout,
        // A client has its job's files removed as soon as it has the result.
        finished_job_data_clean_up_interval_seconds: 3600,
        grpc_client_max_message_size: MOST_MESSAGE_BYTES as u32,
        override_physical_codec: Some(Arc::new(Codec::passing())),
        ..SchedulerConfig::default()
    };
    let cluster = BallistaCluster::new_from_config(&config).await?;
    config.task_distribution = TaskDistributionPolicy::Custom(Arc::new(Guard(cluster.cluster_state())));
    let scheduler = create_scheduler::<LogicalPlanNode, PhysicalPlanNode>(cluster, Arc::new(config)).await?;
    let service = SchedulerGrpcServer::new(scheduler.clone()).max_decoding_message_size(MOST_MESSAGE_BYTES);
    let admit = move |request: Request<()>| {
        identity::check(&binary, request.metadata())?;
        if request.metadata().contains_key(NEEDS_EXECUTOR) && !scheduler.is_ready() {
            return Err(Status::failed_precondition("no executor"));
        }
        Ok(request)
    };
    log::warn_if_open(address.ip());
    print(&format!("scheduler: df://{address}\n")).map_err(|failure| failure.to_string())?;
    let server = create_grpc_server(&GrpcServerConfig::default()).add_service(InterceptedService::new(service, admit));
    Ok(server.serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true))).await?)
}
