//! A piece as an operator of DataFusion.
//!
//! Each partition has a thread of its own. A closure may block for long, or start a runtime, and an executor whose
//! own threads did that would be taken for dead.

use std::cell::RefCell;
use std::fmt;
use std::pin::pin;
use std::sync::Arc;

use datafusion::arrow::array::{AsArray, BinaryViewArray, RecordBatch};
use datafusion::arrow::datatypes::{SchemaRef, UInt64Type};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{Distribution, EquivalenceProperties, OrderingRequirements, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, InputDistributionRequirements, Partitioning,
    PlanProperties,
};
use futures::future::{Either, select};
use futures::{StreamExt, TryStreamExt, stream};
use pipeline_test::Error;
use pipeline_test::job::{Batch, Intake, Sink, catch};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::waiting::STACK_BYTES;
use super::{Assignment, Physical, ascending, fault, first_column, last_column, memory, wire};

/// What an operator relies on. Ballista plans each stage anew, and would drop a sort that nothing asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration)]
pub enum Needs {
    Nothing = 0,
    Groups = 1,
    Order = 2,
}

#[derive(Debug)]
pub struct Operator {
    pub assignment: Assignment,
    pub needs: Needs,
    pub is_sorted: bool,
    input: Physical,
    properties: Arc<PlanProperties>,
}

impl Operator {
    pub fn new(assignment: Assignment, input: Physical, needs: Needs, schema: SchemaRef, is_sorted: bool) -> Self {
        let order = EquivalenceProperties::new_with_orderings(schema, is_sorted.then(|| ascending(first_column())));
        let partitions = Partitioning::UnknownPartitioning(input.output_partitioning().partition_count());
        let properties = Arc::new(PlanProperties::new(order, partitions, EmissionType::Both, Boundedness::Bounded));
        Self { assignment, needs, is_sorted, input, properties }
    }
}

impl DisplayAs for Operator {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.name(), self.assignment)
    }
}

impl ExecutionPlan for Operator {
    fn name(&self) -> &str {
        "PipelineExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn input_distribution_requirements(&self) -> InputDistributionRequirements {
        InputDistributionRequirements::new(vec![match self.needs {
            Needs::Nothing => Distribution::UnspecifiedDistribution,
            Needs::Groups => Distribution::KeyPartitioned(vec![last_column(&self.input)]),
            Needs::Order => Distribution::SinglePartition,
        }])
    }

    fn required_input_ordering(&self) -> Vec<Option<OrderingRequirements>> {
        vec![(self.needs != Needs::Nothing).then(|| ascending(first_column()).into())]
    }

    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn children(&self) -> Vec<&Physical> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Physical>) -> Result<Physical> {
        Ok(Arc::new(Self::new(self.assignment.clone(), children.remove(0), self.needs, self.schema(), self.is_sorted)))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let (input, assignment, schema) = (self.input.clone(), self.assignment.clone(), self.schema());
        let start = async move {
            let (output, batches) = mpsc::channel(1);
            let run = Run { assignment, schema, context, runtime: Handle::current(), output, failure: None.into() };
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || run.finish(&input, partition))?;
            // Only a thread that says so has given all its rows.
            Ok::<_, DataFusionError>(stream::try_unfold(batches, async |mut batches| {
                let batch = batches.recv().await.unwrap_or_else(|| Err(fault::carried(stopped())))?;
                Ok(batch.map(|batch| (batch, batches)))
            }))
        };
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), stream::once(start).try_flatten())))
    }
}

fn stopped() -> Error {
    fault::plain("the run has stopped")
}

/// One partition of an operator.
struct Run {
    assignment: Assignment,
    schema: SchemaRef,
    context: Arc<TaskContext>,
    runtime: Handle,
    output: mpsc::Sender<Result<Option<RecordBatch>>>,
    /// DataFusion's own, which goes on as it is: Ballista tells from it that an executor was lost.
    failure: RefCell<Option<DataFusionError>>,
}

impl Run {
    fn finish(self, input: &Physical, partition: usize) {
        let outcome =
            catch(|| self.work(input, partition)).unwrap_or_else(|panic| Err(fault::plain(panic.to_string())));
        let end = outcome.map(|()| None).map_err(|error| self.failure.take().unwrap_or_else(|| fault::carried(error)));
        // Nobody may be waiting any more.
        drop(self.output.blocking_send(end));
    }

    fn noted<T>(&self, result: Result<T>) -> Result<T, Error> {
        result.map_err(|error| {
            self.failure.replace(Some(error));
            stopped()
        })
    }

    fn next(&self, input: &mut SendableRecordBatchStream) -> Option<Result<Batch, Error>> {
        match self.runtime.block_on(select(pin!(self.output.closed()), input.next())) {
            Either::Left(_) => Some(Err(stopped())),
            Either::Right((batch, _)) => {
                Some(self.noted(batch?.and_then(|batch| wire::received(batch.columns(), batch.num_rows()))))
            }
        }
    }

    fn send(&self, batch: &Batch) -> Result<(), Error> {
        wire::sent(batch, &self.schema, self.context.session_config().batch_size())
            .try_for_each(|batch| self.output.blocking_send(Ok(Some(self.noted(batch)?))).map_err(|_| stopped()))
    }

    fn work(&self, input: &Physical, partition: usize) -> Result<(), Error> {
        let planned = (self.assignment.work.planned)()?;
        let (pieces, index) = (&planned.pieces, self.assignment.piece);
        let mut input = self.noted(self.runtime.block_on(async { input.execute(partition, self.context.clone()) }))?;
        let mut batches = std::iter::from_fn(|| self.next(&mut input));
        let (piece, room) = (&pieces.list[index], memory::room(&self.context));
        let mut run = |sink: Sink<'_>| {
            let Intake::Shares(table) = &piece.intake else { return piece.run(&mut batches, room, sink) };
            let Some(share) = batches.next().transpose()? else { return Ok(()) };
            let [share, count] = [0, 1].map(|it| share.columns[it].as_primitive::<UInt64Type>().value(0) as usize);
            let rows = table.rows(share, count, self.context.session_config().batch_size());
            piece.run(&mut rows.map(|batch| if self.output.is_closed() { Err(stopped()) } else { batch }), room, sink)
        };
        match planned.deliver.as_ref().filter(|_| index + 1 == pieces.list.len()) {
            None => run(&mut |batch| self.send(&batch)),
            Some(deliver) => {
                let receipt = deliver(room.group, &mut |sink| run(&mut |batch| sink(pieces.result(&batch))))?;
                self.send(&Batch { columns: vec![Arc::new(BinaryViewArray::from_iter_values([receipt]))], rows: 1 })
            }
        }
    }
}
