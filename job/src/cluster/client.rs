//! Submits the plans of a job to a scheduler, and waits for them.

use std::io::{BufReader, BufWriter, Seek};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ballista_core::client::BallistaClient;
use ballista_core::config::BallistaConfig;
use ballista_core::extension::{BallistaConfigGrpcEndpoint, SessionConfigHelperExt};
use ballista_core::ids::new_instance_id;
use ballista_core::serde::protobuf::execute_query_params::Query;
use ballista_core::serde::protobuf::scheduler_grpc_client::SchedulerGrpcClient;
use ballista_core::serde::protobuf::{
    CancelJobParams, CleanJobDataParams, ExecuteQueryParams, GetJobStatusParams, PartitionLocation,
    execute_query_result, job_status,
};
use datafusion::arrow::datatypes::Schema;
use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::arrow::ipc::writer::StreamWriter;
use datafusion_proto::physical_plan::AsExecutionPlan;
use datafusion_proto::protobuf::PhysicalPlanNode;
use futures::TryStreamExt;
use pipeline_test::Error;
use pipeline_test::job::{self, Batch, Destination, Engine, Output, Pieces, Plan, Sink};
use prost::Message;
use tonic::metadata::MetadataValue;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};

use super::codec::Codec;
use super::order::{self, Order};
use super::scheduler::NEEDS_EXECUTOR;
use super::{Delivery, MOST_MESSAGE_BYTES, PATIENCE, PING_SECONDS, Pins, endpoint, identity, reach};
use crate::Failure;
use crate::lowering::waiting::Waiter;
use crate::lowering::{self, Planned, Work, fault, memory, wire};

/// About how much of the files a partition is given, and the least and the most partitions that this leads to.
const PARTITION_BYTES: u64 = 64 << 20;
const PARTITIONS: std::ops::RangeInclusive<u64> = 8..=512;
/// How long it waits for a scheduler that may just be starting.
const START_UP: Duration = Duration::from_secs(2);
/// The longest pause between two questions about a job.
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

type Client = SchedulerGrpcClient<Channel>;
type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Cluster {
    scheduler: String,
    client: Client,
    partitions: Option<usize>,
    pub pins: Pins,
    nodes: Vec<Plan>,
    waiter: Waiter,
}

fn usual_partitions(pieces: &Pieces) -> usize {
    (pieces.bytes() / PARTITION_BYTES).clamp(*PARTITIONS.start(), *PARTITIONS.end()) as usize
}

impl Cluster {
    /// `outputs` were planned with `pins`.
    pub fn new(scheduler: String, partitions: Option<usize>, pins: Pins, outputs: &[Output]) -> Result<Self, Failure> {
        let (nodes, binary) = (order::nodes(outputs)?, identity::own()?);
        let missing = |cause: String| Failure::at(format!("no scheduler at {scheduler}").as_ref(), cause);
        reach(&scheduler, START_UP).map_err(|cause| missing(cause.to_string()))?;
        let waiter = Waiter::watching()?;
        let channel = waiter.wait(async { endpoint(&scheduler, &binary)?.connect().await })?;
        let channel = channel.map_err(|cause| missing(cause.to_string()))?;
        let client = Client::new(channel).max_decoding_message_size(MOST_MESSAGE_BYTES);
        Ok(Self { scheduler, client, partitions, pins, nodes, waiter })
    }

    fn error(&self, problem: impl std::fmt::Display) -> Error {
        fault::plain(format!("df://{}: {problem}", self.scheduler))
    }

    /// Has an executor write the rows of `plan`, and gives its receipt.
    pub fn deliver(&self, plan: &Plan, delivery: Delivery) -> Result<Vec<u8>, Error> {
        let mut receipt = None;
        self.run(plan, Some(delivery), &mut |_, batch| {
            receipt = Some(lowering::receipt(&batch));
            Ok(())
        })?;
        receipt.ok_or_else(|| self.error("the job has ended, but has not written its result"))
    }

    fn run(&self, plan: &Plan, delivery: Option<Delivery>, take: Take<'_>) -> Result<(), Error> {
        let order = |has_all_columns, delivery| Order {
            words: std::env::args_os().collect(),
            pins: self.pins.clone(),
            node: self.nodes.iter().position(|node| node.id() == plan.id()).expect("it is a step of a result"),
            fingerprint: order::fingerprint(plan),
            has_all_columns,
            delivery,
        };
        let again = || self.attempt(plan, &order(true, None), None);
        self.attempt(plan, &order(false, delivery), Some(take))
            .map_err(|error| job::with_whole_row(error, plan, &again))
    }

    fn attempt(&self, plan: &Plan, order: &Order, take: Option<Take<'_>>) -> Result<(), Error> {
        let planned = Arc::new(Planned { pieces: order.pieces(plan)?, deliver: None });
        let mut partitions = self.partitions.unwrap_or_else(|| usual_partitions(&planned.pieces));
        if order.has_all_columns {
            partitions = lowering::partitions_to_repeat(&planned.pieces, partitions);
        }
        let work = Work::of(&planned, &serde_json::to_vec(order).map_err(|cause| self.error(cause))?);
        let physical =
            lowering::lower(&planned.pieces, &work, order.delivery.is_some(), partitions).map_err(fault::of)?;
        let schema = physical.schema();
        let encoded = PhysicalPlanNode::try_from_physical_plan(physical, &Codec::passing()).map_err(fault::of)?;
        let mut job = self.submit(encoded.encode_to_vec(), partitions)?;
        let locations = job.finished()?;
        let Some(take) = take else { return Ok(()) };
        // Rows that were printed cannot be taken back, so none is until all are here.
        let unfetched = |cause: Box<dyn std::error::Error>| self.error(format!("cannot fetch the result: {cause}"));
        let copy = self.waiter.wait(fetched(locations, &schema))?.map_err(unfetched)?;
        drop(job);
        for batch in copy {
            self.waiter.wait(async {})?;
            let batch = batch.map_err(Into::into).and_then(|batch| wire::received(batch.columns(), batch.num_rows()));
            take(&planned.pieces, batch.map_err(fault::of)?)?;
        }
        Ok(())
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
        let session =
            memory::session(partitions, memory::MOST_BATCH_ROWS).with_option_extension(BallistaConfig::default());
        let session = session.set_u64("ballista.client.grpc_http2_keepalive_interval_seconds", PING_SECONDS);
        let session = session.set_usize("ballista.client.grpc_max_message_size", MOST_MESSAGE_BYTES);
        let query = ExecuteQueryParams {
            query: Some(Query::PhysicalPlan(plan)),
            settings: session.to_key_value_pairs(),
            session_id: new_instance_id(),
            operation_id: new_instance_id(),
        };
        match self.ask(&query, async |client, request| client.execute_query(request).await)?.result {
            Some(execute_query_result::Result::Success(accepted)) => {
                Ok(Job { cluster: self, id: accepted.job_id, is_running: true })
            }
            other => Err(self.error(format!("the plan was refused: {other:?}"))),
        }
    }
}

/// Takes each batch that the last operator gives.
type Take<'a> = &'a mut dyn FnMut(&Pieces, Batch) -> Result<(), Error>;

/// When it is dropped, its tasks are stopped and their files removed.
struct Job<'a> {
    cluster: &'a Cluster,
    id: String,
    is_running: bool,
}

impl Job<'_> {
    /// Where its result is.
    fn finished(&mut self) -> Result<Vec<PartitionLocation>, Error> {
        let (question, start) = (GetJobStatusParams { job_id: self.id.clone() }, Instant::now());
        loop {
            let answer = self.cluster.ask(&question, async |client, request| client.get_job_status(request).await)?;
            let status = answer.status.and_then(|job| job.status);
            self.is_running = matches!(status, Some(job_status::Status::Queued(_) | job_status::Status::Running(_)));
            match status {
                Some(job_status::Status::Successful(job)) => return Ok(job.partition_location),
                Some(job_status::Status::Failed(job)) => {
                    return Err(fault::within(&job.error).unwrap_or_else(|| self.cluster.error(job.error.trim())));
                }
                Some(_) => std::thread::sleep((start.elapsed() / 20).clamp(LONGEST_PAUSE / 40, LONGEST_PAUSE)),
                None => return Err(self.cluster.error("the scheduler has forgotten the job, so it was restarted")),
            }
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        let (mut client, job_id, is_running) = (self.cluster.client.clone(), self.id.clone(), self.is_running);
        let release = async move {
            if is_running {
                client.cancel_job(CancelJobParams { job_id: job_id.clone() }).await?;
            }
            client.clean_job_data(CleanJobDataParams { job_id, remove_stage_ids: Vec::new() }).await
        };
        // The scheduler may be gone.
        drop(Waiter::default().wait(async { tokio::time::timeout(Duration::from_secs(PING_SECONDS), release).await }));
    }
}

/// The batches at `locations`, from a copy in a temporary file.
async fn fetched(
    locations: Vec<PartitionLocation>,
    schema: &Schema,
) -> Outcome<StreamReader<BufReader<std::fs::File>>> {
    let mut copy = StreamWriter::try_new(BufWriter::new(tempfile::tempfile()?), schema)?;
    for location in locations {
        let layout = location.layout();
        let (executor, partition) = location.executor_meta.zip(location.partition_id).ok_or("it has no place")?;
        let pinged = |endpoint: Endpoint| Ok(endpoint.http2_keep_alive_interval(Duration::from_secs(PING_SECONDS)));
        let (pinged, port) = (Arc::new(BallistaConfigGrpcEndpoint::new(Arc::new(pinged))), executor.port.try_into()?);
        let mut client =
            BallistaClient::try_new(&executor.host, port, MOST_MESSAGE_BYTES, false, Some(pinged), 1, 0, 0, 0).await?;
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

impl Engine for Cluster {
    fn stream(&self, plan: &Plan, sink: Sink<'_>) -> Result<(), Error> {
        self.run(plan, None, &mut |pieces, batch| sink(pieces.result(&batch)))
    }

    fn write(&self, plan: &Plan, destination: &mut Destination) -> Result<(), Error> {
        match destination.draft()? {
            Some(paths) => self.deliver(plan, Delivery::File(paths)).map(drop),
            None => destination.write(&plan.fields, usize::MAX, &mut |sink| self.stream(plan, sink)),
        }
    }
}
