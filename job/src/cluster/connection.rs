//! A client's connection to a scheduler: submits a physical plan, waits for it, and fetches its result.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ballista_core::client::BallistaClient;
use ballista_core::config::BallistaConfig;
use ballista_core::extension::{BallistaConfigGrpcEndpoint, SessionConfigHelperExt};
use ballista_core::ids::new_instance_id;
use ballista_core::serde::protobuf::execute_query_params::Query;
use ballista_core::serde::protobuf::job_status::Status as Progress;
use ballista_core::serde::protobuf::scheduler_grpc_client::SchedulerGrpcClient;
use ballista_core::serde::protobuf::{
    CancelJobParams, CleanJobDataParams, ExecuteQueryParams, GetJobStatusParams, PartitionLocation,
    execute_query_result,
};
use datafusion::arrow::datatypes::Schema;
use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::arrow::ipc::writer::StreamWriter;
use datafusion_proto::physical_plan::AsExecutionPlan;
use datafusion_proto::protobuf::PhysicalPlanNode;
use futures::TryStreamExt;
use pipeline_test::Error;
use prost::Message;
use tonic::metadata::MetadataValue;
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Status};

use super::codec::Codec;
use super::scheduler::NEEDS_EXECUTOR;
use super::{MOST_MESSAGE_BYTES, PATIENCE, PING, endpoint, identity, reach, recovery, watched};
use crate::Failure;
use crate::lowering::waiting::{RUNTIME, Waiter};
use crate::lowering::{Physical, fault, memory};
use crate::program::complain;

/// How long it waits for a scheduler that may just be starting.
const START_UP: Duration = Duration::from_secs(2);
/// The longest pause between two questions about a job.
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
/// One loss can end two attempts: the second may be given to the executor before the scheduler knows that it is gone.
const MOST_ATTEMPTS: usize = 6;
/// Ballista does not know a job until its events have caught up with it, nor while it files the job as ended.
const LONGEST_UNKNOWN: Duration = Duration::from_secs(60);

type Client = SchedulerGrpcClient<Channel>;

/// A result, read from a copy on this machine. Rows that were printed cannot be taken back, so none is until all are here.
pub type Fetched = StreamReader<BufReader<File>>;

pub struct Connection {
    scheduler: String,
    client: Client,
    pub waiter: Waiter,
}

/// Why an attempt has no result.
enum Setback {
    /// Another may have one.
    Loss(String),
    Final(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl Connection {
    pub fn new(scheduler: &str) -> Result<Self, Failure> {
        let missing = |cause: String| Failure::at(format!("no scheduler at {scheduler}").as_ref(), cause);
        let binary = identity::own()?;
        reach(scheduler, START_UP).map_err(|cause| missing(cause.to_string()))?;
        let waiter = Waiter::watching(None)?;
        let channel = waiter.wait(async { endpoint(scheduler, &binary)?.connect().await })?;
        let client = Client::new(channel.map_err(|cause| missing(cause.to_string()))?);
        Ok(Self { scheduler: scheduler.into(), client: client.max_decoding_message_size(MOST_MESSAGE_BYTES), waiter })
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        fault::plain(format!("df://{}: {problem}", self.scheduler))
    }

    /// Runs `plan`, from the start again after the loss of an executor. Its result is fetched if it `is_wanted`.
    pub fn run(&self, plan: Physical, partitions: usize, is_wanted: bool) -> Result<Fetched, Error> {
        let schema = plan.schema();
        // A deep plan needs more stack than this thread has.
        let encode = || PhysicalPlanNode::try_from_physical_plan(plan, &Codec::passing()).map(|it| it.encode_to_vec());
        let encoded = self.waiter.wait(RUNTIME.spawn_blocking(encode))?;
        let plan = encoded.map_err(|panic| self.error(panic))?.map_err(fault::of)?;
        let attempt = || {
            let mut job = self.submit(plan.clone(), partitions)?;
            let locations = job.finished()?.into_iter().filter(|_| is_wanted).collect();
            let fetched = self.waiter.wait(fetch(locations, &schema))?;
            fetched.map_err(|cause| Setback::Loss(format!("the result could not be fetched: {cause}")))
        };
        let mut attempts = 1;
        loop {
            match attempt() {
                Ok(result) => return Ok(result),
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Loss(why)) if attempts == MOST_ATTEMPTS => {
                    return Err(self.error(format!("each of {attempts} attempts was cut short; in the last, {why}")));
                }
                Err(Setback::Loss(why)) => complain("warning", &format!("{}; starting again", self.error(why))),
            }
            attempts += 1;
        }
    }

    /// Asks again for a while if the scheduler has no executor.
    fn ask<Q: Clone, A>(
        &self,
        question: &Q,
        call: impl AsyncFn(&mut Client, Request<Q>) -> Result<Response<A>, Status>,
    ) -> Result<A, Error> {
        let start = Instant::now();
        loop {
            let mut request = Request::new(question.clone());
            request.metadata_mut().insert(NEEDS_EXECUTOR, MetadataValue::from_static("yes"));
            ballista_core::version::insert_version_header(request.metadata_mut());
            let status = match self.waiter.wait(call(&mut self.client.clone(), request))? {
                Ok(answer) => return Ok(answer.into_inner()),
                Err(status) => status,
            };
            return Err(self.error(match status.code() {
                Code::FailedPrecondition if start.elapsed() < PATIENCE => {
                    std::thread::sleep(LONGEST_PAUSE);
                    continue;
                }
                Code::FailedPrecondition => {
                    let fix = format!("start one with `executor --scheduler {}`", self.scheduler);
                    format!("it has had no executor for {} s; {fix}", PATIENCE.as_secs())
                }
                Code::PermissionDenied => status.message().into(),
                _ => format!("the scheduler was lost, or is none: {}", status.message()),
            }));
        }
    }

    fn submit(&self, plan: Vec<u8>, partitions: usize) -> Result<Job<'_>, Error> {
        let session = memory::session(partitions, memory::MOST_BATCH_ROWS)
            .with_option_extension(BallistaConfig::default())
            .set_usize("ballista.scheduler.max_partitions_per_task", 1)
            .set_usize("ballista.client.io_retry_wait_time_ms", 500)
            .set_usize("ballista.client.grpc_max_message_size", MOST_MESSAGE_BYTES);
        let query = ExecuteQueryParams {
            query: Some(Query::PhysicalPlan(plan)),
            settings: session.to_key_value_pairs(),
            session_id: new_instance_id(),
            operation_id: new_instance_id(),
        };
        match self.ask(&query, async |client, request| client.execute_query(request).await)?.result {
            Some(execute_query_result::Result::Success(accepted)) => {
                Ok(Job { connection: self, id: accepted.job_id, has_tasks: true })
            }
            other => Err(self.error(format!("the plan was refused: {other:?}"))),
        }
    }
}

/// When it is dropped, its tasks are stopped and their files removed.
struct Job<'a> {
    connection: &'a Connection,
    id: String,
    has_tasks: bool,
}

impl Job<'_> {
    /// Where its result is.
    fn finished(&mut self) -> Result<Vec<PartitionLocation>, Setback> {
        let (question, start) = (GetJobStatusParams { job_id: self.id.clone() }, Instant::now());
        let mut last_known = start;
        let end = loop {
            let answer =
                self.connection.ask(&question, async |client, request| client.get_job_status(request).await)?;
            match answer.status.and_then(|job| job.status) {
                Some(Progress::Successful(job)) => break Ok(job.partition_location),
                Some(Progress::Failed(job)) => match fault::within(&job.error) {
                    Some(error) => break Err(error),
                    None if recovery::is_loss(&job.error) => return Err(Setback::Loss(recovery::LOST.into())),
                    None => break Err(self.connection.error(job.error.trim())),
                },
                Some(_) => last_known = Instant::now(),
                None if last_known.elapsed() < LONGEST_UNKNOWN => {}
                None => break Err(self.connection.error("the scheduler has forgotten the job, so it was restarted")),
            }
            std::thread::sleep((start.elapsed() / 20).clamp(LONGEST_PAUSE / 40, LONGEST_PAUSE));
        };
        self.has_tasks = false;
        Ok(end?)
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        let (mut client, job_id, has_tasks) = (self.connection.client.clone(), self.id.clone(), self.has_tasks);
        let release = async move {
            if has_tasks {
                client.cancel_job(CancelJobParams { job_id: job_id.clone() }).await?;
            }
            client.clean_job_data(CleanJobDataParams { job_id, remove_stage_ids: Vec::new() }).await
        };
        // The scheduler may be gone.
        drop(Waiter::default().wait(async { tokio::time::timeout(PING, release).await }));
    }
}

async fn fetch(locations: Vec<PartitionLocation>, schema: &Schema) -> Result<Fetched, Box<dyn std::error::Error>> {
    let mut copy = StreamWriter::try_new(BufWriter::new(tempfile::tempfile()?), schema)?;
    for location in locations {
        let layout = location.layout();
        let (executor, partition) = location.executor_meta.zip(location.partition_id).ok_or("it has no place")?;
        let watched = Arc::new(BallistaConfigGrpcEndpoint::new(Arc::new(|endpoint| Ok(watched(endpoint)))));
        let (host, port) = (&executor.host, executor.port.try_into()?);
        let mut client =
            BallistaClient::try_new(host, port, MOST_MESSAGE_BYTES, false, Some(watched), 1, 0, 0, 0).await?;
        let mut batches =
            client.fetch_partition(&executor.id, &partition.into(), location.file_id, layout, true).await?;
        while let Some(batch) = batches.try_next().await? {
            copy.write(&batch)?;
        }
    }
    let mut file = copy.into_inner()?.into_inner()?;
    file.rewind()?;
    Ok(StreamReader::try_new_buffered(file, None)?)
}
