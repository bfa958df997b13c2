//! DataFusion in this process.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datafusion::execution::TaskContext;
use futures::StreamExt;
use pipeline_test::job::{self, Batch, Columns, Engine, Intake, Output, Pieces, Plan, Settings, Sink};
use pipeline_test::{Error, Schema, Table};

use crate::lowering::memory::{self, Budget};
use crate::lowering::waiting::Waiter;
use crate::lowering::{self, Planned, Work, fault, wire};

/// Runs a pipeline on DataFusion, whose sorts and joins spill to disk. It needs the feature `cluster`.
///
/// The rows, and their order, are those of the embedded engine.
///
/// ```no_run
/// use pipeline_test::Files;
/// use pipeline_test::prelude::*;
/// use pipeline_test_job::DataFusion;
///
/// pipeline! {
///     fn by_time(visits: { at: Timestamp }) -> { .. } { visits.sort_by(at) }
/// }
///
/// DataFusion::default().memory(2 << 30).write(&by_time(Files::new("logs/*.tsv")), "visits.parquet")?;
/// # Ok::<(), pipeline_test::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DataFusion {
    memory: Option<u64>,
    pub(crate) partitions: Option<usize>,
    batch_rows: Option<usize>,
    /// Where spills go, in place of the system's temporary folder.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) waiter: Waiter,
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// How many sorts and joins hold rows, in each partition.
fn holders(pieces: &Pieces) -> usize {
    let sorts = pieces.list.iter().map(|piece| match piece.intake {
        Intake::Ordered if piece.inputs.iter().all(|&input| pieces.list[input].is_sorted) => 0,
        Intake::Shares(_) | Intake::AsTheyAre => 0,
        Intake::Grouped | Intake::Ordered => 1,
        Intake::Joined(..) => 3,
    });
    sorts.sum()
}

impl DataFusion {
    /// About the most bytes that a run takes. Without it, half of what the machine or the container has.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes.max(memory::LEAST)), ..self }
    }

    /// How many parts of a table are worked on side by side. Without it, one for each core. There is at most one for
    /// each 32 MiB of the [`memory`](Self::memory).
    #[must_use]
    pub fn partitions(self, count: usize) -> Self {
        Self { partitions: Some(count), ..self }
    }

    /// Lets a test reach the ends of batches and chunks with a few rows.
    #[doc(hidden)]
    #[must_use]
    pub fn batch_rows(self, rows: usize) -> Self {
        Self { batch_rows: Some(rows.max(1)), ..self }
    }

    /// Streams the rows of `table` to a file, as [`Table::write`] does.
    ///
    /// # Errors
    /// As for that, and if the disk is full, or one group does not fit in memory where a step needs it whole.
    pub fn write<S>(&self, table: &Table<S>, path: impl AsRef<Path>) -> Result<(), Error> {
        job::write_all(self, &[Output::of(table.clone())], &[path.as_ref().into()], None, &[])
    }

    /// The rows of `table`, as [`Table::rows`] gives them.
    ///
    /// # Errors
    /// As for that and for [`write`](Self::write).
    pub fn rows<R: Schema, S>(&self, table: &Table<S>) -> Result<Vec<R>, Error> {
        table.rows_from(&|flow| self.batches(&flow.plan, Settings::default()))
    }

    fn limit(&self) -> u64 {
        self.memory.unwrap_or_else(memory::usual)
    }

    fn batches(&self, plan: &Plan, settings: Settings) -> Result<Vec<Batch>, Error> {
        let mut batches = Vec::new();
        self.run(plan, Columns::Result, settings, &mut |batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok(batches)
    }

    fn run(&self, plan: &Plan, columns: Columns, settings: Settings, sink: Sink<'_>) -> Result<(), Error> {
        let partitions = memory::partitions_within(self.limit(), self.partitions.unwrap_or_else(cores));
        let again = || {
            let pieces = Pieces::new(plan, Columns::All, settings)?;
            self.attempt(lowering::partitions_to_repeat(&pieces, partitions), pieces, &mut |_| Ok(()))
        };
        job::keep_shared([plan])?;
        let attempt = self.attempt(partitions, Pieces::new(plan, columns, settings)?, sink);
        attempt.map_err(|error| job::with_whole_row(error, plan, &again))
    }

    fn attempt(&self, partitions: usize, pieces: Pieces, sink: Sink<'_>) -> Result<(), Error> {
        let budget = Budget::new(self.limit(), holders(&pieces) * partitions);
        let config =
            memory::session(partitions, self.batch_rows.unwrap_or_else(|| budget.batch_rows(pieces.row_bytes())));
        let runtime = budget.into_runtime(self.folder.as_deref()).map_err(fault::of)?;
        let context = Arc::new(TaskContext::default().with_session_config(config).with_runtime(runtime));
        let planned = Arc::new(Planned { pieces, deliver: None });
        let plan = lowering::lower(&planned.pieces, &Work::of(&planned, &[]), false, partitions).map_err(fault::of)?;
        let mut batches = plan.execute(0, context).map_err(fault::of)?;
        while let Some(batch) = self.waiter.wait(batches.next())? {
            let batch = batch.and_then(|batch| wire::received(batch.columns(), batch.num_rows()));
            sink(planned.pieces.result(&batch.map_err(fault::of)?))?;
        }
        Ok(())
    }
}

impl Engine for DataFusion {
    fn stream(&self, plan: &Plan, sink: Sink<'_>) -> Result<(), Error> {
        self.run(plan, Columns::Shown, Settings::default(), sink)
    }

    fn room_to_write(&self) -> usize {
        memory::spare(self.limit())
    }
}

/// Makes every test of this program compute its tables on DataFusion.
pub fn test_on_datafusion() {
    job::TEST_ENGINE.get_or_init(|| {
        |plan, settings| {
            let engine = DataFusion::default().partitions(settings.partitions.unwrap_or(2));
            engine.batch_rows(settings.batch_rows).batches(plan, settings)
        }
    });
}
