//! One result of a streaming job, and the table that it goes to.

use pipeline_test::job::{Batch, Partitioned, PartitionedPlan};

use super::checkpoint::{Checkpoint, Progress, Store};
use crate::Failure;
use crate::delta::{Change, Target};

pub struct Outlet<'a> {
    pub running: Partitioned<'a>,
    /// Only the dead letters may have none.
    target: Option<Target>,
    change: Change,
    /// The rows that the table is owed.
    owed: Option<Vec<Batch>>,
}

impl<'a> Outlet<'a> {
    /// Goes on from result `index` of `saved`, with the rows that a stop kept from the table.
    pub fn resume(
        plan: &'a PartitionedPlan,
        mut target: Option<Target>,
        saved: &Checkpoint,
        index: usize,
        store: &Store,
    ) -> Result<Self, Failure> {
        let Progress { last, before_last, state, .. } = &saved.results[index];
        let running = match saved.number {
            0 => plan.start(None)?,
            _ => plan.start(Some(state)).map_err(|error| Failure::at(&store.path, error))?,
        };
        let change = if plan.is_updating() { Change::Replace } else { Change::Append };
        let was_writing = *last > 0 && *last == saved.number;
        let is_owed = match &mut target {
            None if was_writing => {
                return Err(Failure::at(&store.path, "it may hold dead letters, so give --dead-letter again"));
            }
            None => false,
            Some(target) => {
                let stamp = target.last_stamp(&saved.writer)?.unwrap_or(0);
                let problem = match stamp {
                    0 if change == Change::Replace && target.has_files() => {
                        Some("it has rows from elsewhere, which an aggregate without a window would replace")
                    }
                    _ if stamp == *last || (was_writing && stamp == *before_last) => None,
                    _ if stamp > *last => Some(
                        "it has later rows of this job than the checkpoint knows of, which would be doubled; give the \
                         job's latest checkpoint, or a new table",
                    ),
                    _ => Some(
                        "it lacks rows that the checkpoint has as written; give the job's own table, or start anew with \
                         a new checkpoint and a new table",
                    ),
                };
                problem.map_or(Ok(()), |problem| Err(Failure::at(&target.folder, problem)))?;
                target.create()?;
                stamp != *last
            }
        };
        let mut outlet = Self { running, target, change, owed: None };
        if saved.number > 0 {
            outlet.owed = Some(outlet.running.take_output()?).filter(|_| is_owed);
        }
        Ok(outlet)
    }

    pub fn has_table(&self) -> bool {
        self.target.is_some()
    }

    /// Puts the state into `progress`, for the checkpoint `number`. The rows that have come out are then owed.
    pub fn prepare(&mut self, progress: &mut Progress, number: i64) -> Result<(), Failure> {
        progress.state = self.running.checkpoint()?;
        progress.state_bytes = progress.state.len();
        let rows = self.running.take_output()?;
        if self.change == Change::Replace || rows.iter().any(|batch| batch.rows > 0) {
            (progress.before_last, progress.last, self.owed) = (progress.last, number, Some(rows));
        }
        Ok(())
    }

    /// Commits what is owed, for the checkpoint that has been `saved`.
    pub fn pay(&mut self, saved: &Checkpoint) -> Result<(), Failure> {
        let (Some(rows), Some(target)) = (self.owed.take(), &mut self.target) else { return Ok(()) };
        rows.iter().filter(|batch| batch.rows > 0).try_for_each(|batch| target.write(batch))?;
        target.commit(self.change, Some((&saved.writer, saved.number)))
    }
}
