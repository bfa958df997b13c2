//! Stands before Ballista's dealing of tasks, since its recovery from a lost executor cannot be relied on.
//!
//! When Ballista 55 rolls a stage back, it keeps the output of the tasks that had finished and runs them again, so their
//! rows count twice. So a job that has lost anything gets no more tasks: it fails, and its client starts it anew.
//!
//! Nor does its tally get back the cores of the tasks that were running, so that the cluster would stand still. Free cores
//! are counted from the running tasks instead.

use std::collections::HashMap;
use std::sync::Arc;

use ballista_core::JobId;
use ballista_core::error::BallistaError;
use ballista_core::serde::protobuf::AvailableVcores;
use ballista_core::serde::protobuf::failed_task::FailedReason;
use ballista_core::serde::protobuf::task_status::Status;
use ballista_core::serde::scheduler::ExecutorData;
use ballista_scheduler::cluster::memory::InMemoryClusterState;
use ballista_scheduler::cluster::{BoundTask, ClusterState, DistributionPolicy};
use ballista_scheduler::config::TaskDistributionPolicy;
use ballista_scheduler::state::execution_stage::{ExecutionStage, TaskInfo};
use ballista_scheduler::state::task_manager::JobInfoCache;

type Jobs = Arc<HashMap<JobId, JobInfoCache>>;

pub const LOST: &str = "an executor was lost";
/// With one attempt for a stage, this is in the error of a job whose task could not fetch its input.
const UNFETCHED: &str = "has failed 1 times";
pub const STAGE_ATTEMPTS: usize = 1;

/// Whether a job that failed with this message may succeed on the executors that are left.
pub fn is_loss(message: &str) -> bool {
    message.contains(LOST) || message.contains(UNFETCHED)
}

fn has_lost_work(stage: &ExecutionStage) -> bool {
    let attempt = match stage {
        ExecutionStage::UnResolved(stage) => stage.stage_attempt_num,
        ExecutionStage::Resolved(stage) => stage.stage_attempt_num,
        ExecutionStage::Running(stage) => stage.stage_attempt_num,
        ExecutionStage::Successful(stage) => stage.stage_attempt_num,
        ExecutionStage::Failed(stage) => stage.stage_attempt_num,
    };
    let is_lost = |task: &TaskInfo| matches!(&task.task_status, Status::Failed(task) if matches!(task.failed_reason, Some(FailedReason::ResultLost(_))));
    attempt > 0 || stage.task_infos().unwrap_or_default().iter().any(is_lost)
}

/// It relies on each task having one partition.
pub struct Guard(pub Arc<dyn ClusterState>);

impl std::fmt::Debug for Guard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Guard {
    /// Ballista still deals out the tasks, from a fresh tally. Its own is left full.
    async fn bound(&self, tally: Vec<&mut AvailableVcores>, jobs: Jobs) -> Result<Vec<BoundTask>, BallistaError> {
        let (mut busy, mut sound) = (HashMap::<String, u32>::new(), HashMap::new());
        for (id, job) in jobs.iter() {
            let mut graph = job.execution_graph.write().await;
            graph.running_tasks().into_iter().for_each(|task| *busy.entry(task.executor_id).or_default() += 1);
            if graph.stages().values().any(has_lost_work) {
                graph.fail_job(LOST.into());
            } else {
                sound.insert(id.clone(), job.clone());
            }
        }
        let fresh = InMemoryClusterState::default();
        for entry in tally {
            // It may have been lost just now.
            let Ok(executor) = self.0.get_executor_metadata(&entry.executor_id).await else { continue };
            let (executor_id, total_vcores) = (executor.id.clone(), executor.specification.vcores);
            let available_vcores = total_vcores.saturating_sub(busy.get(&executor_id).copied().unwrap_or(0));
            entry.vcores = total_vcores;
            fresh.register_executor(executor, ExecutorData { executor_id, total_vcores, available_vcores }).await?;
        }
        fresh.bind_schedulable_tasks(TaskDistributionPolicy::RoundRobin, Arc::new(sound), None).await
    }
}

#[tonic::async_trait]
impl DistributionPolicy for Guard {
    async fn bind_tasks(
        &self,
        tally: Vec<&mut AvailableVcores>,
        jobs: Jobs,
    ) -> datafusion::error::Result<Vec<BoundTask>> {
        self.bound(tally, jobs).await.map_err(BallistaError::into_datafusion)
    }

    fn name(&self) -> &str {
        "guarded round robin"
    }
}
