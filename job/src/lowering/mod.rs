//! The pieces of a plan as a physical plan of DataFusion, which shuffles, sorts, joins and spills between them.
//!
//! It is built by hand and not optimised, since an optimiser would drop, repeat or move closures that can fail.

mod condition;
pub mod fault;
pub mod memory;
mod operator;
pub mod waiting;
pub mod wire;

use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, UInt64Array};
use datafusion::arrow::compute::SortOptions;
use datafusion::arrow::datatypes::DataType;
use datafusion::common::{JoinType, NullEquality, Result};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr::{LexOrdering, PhysicalExpr, PhysicalSortExpr};
use datafusion::physical_plan::joins::SortMergeJoinExec;
use datafusion::physical_plan::repartition::RepartitionExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::sorts::sort_preserving_merge::SortPreservingMergeExec;
use datafusion::physical_plan::union::UnionExec;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties, Partitioning};
use pipeline_test::Error;
use pipeline_test::job::{Batch, Intake, Lone, Pieces, Rows};

pub use self::condition::PairTest;
pub use self::operator::{Needs, Operator};

pub type Physical = Arc<dyn ExecutionPlan>;

/// Writes a result where it belongs, holding about so many bytes at most, and gives a receipt.
pub type Deliver = Box<dyn Fn(usize, Rows<'_>) -> Result<Vec<u8>, Error> + Send + Sync>;

/// What the operators of one run do.
pub struct Planned {
    pub pieces: Pieces,
    /// With it, the last operator gives only the receipt, as one cell.
    pub deliver: Option<Deliver>,
}

/// How an operator comes by what it does.
#[derive(Clone)]
pub struct Work {
    /// What another process needs to plan the same.
    pub order: Arc<[u8]>,
    pub planned: Arc<dyn Fn() -> Result<Arc<Planned>, Error> + Send + Sync>,
}

impl Work {
    pub fn of(planned: &Arc<Planned>, order: &[u8]) -> Self {
        let planned = planned.clone();
        Self { order: order.into(), planned: Arc::new(move || Ok(planned.clone())) }
    }
}

/// One piece of a run.
#[derive(Clone)]
pub struct Assignment {
    pub work: Work,
    pub piece: usize,
}

impl std::fmt::Debug for Assignment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "piece {}", self.piece)
    }
}

fn first_column() -> Arc<dyn PhysicalExpr> {
    Arc::new(Column::new(&wire::name(0), 0))
}

fn last_column(plan: &Physical) -> Arc<dyn PhysicalExpr> {
    let index = plan.schema().fields().len() - 1;
    Arc::new(Column::new(&wire::name(index), index))
}

fn ascending(column: Arc<dyn PhysicalExpr>) -> LexOrdering {
    [PhysicalSortExpr::new_default(column)].into()
}

fn sorted(plan: Physical, column: Arc<dyn PhysicalExpr>) -> Physical {
    Arc::new(SortExec::new(ascending(column), plan).with_preserve_partitioning(true))
}

fn shuffled(plan: Physical, partitions: usize) -> Result<Physical> {
    let by_key = Partitioning::Hash(vec![last_column(&plan)], partitions);
    Ok(Arc::new(RepartitionExec::try_new(plan, by_key)?))
}

/// A partition for each share, with one row: its index, and how many there are. A cluster deals these out to its tasks.
fn shares(count: usize) -> Result<Physical> {
    let schema = wire::schema(&[DataType::UInt64, DataType::UInt64]);
    let share = |index: usize| {
        let cells = [index, count].map(|number| Arc::new(UInt64Array::from_value(number as u64, 1)) as _);
        Ok(vec![RecordBatch::try_new(schema.clone(), cells.into())?])
    };
    let shares = (0..count).map(share).collect::<Result<Vec<_>>>()?;
    Ok(MemorySourceConfig::try_new_exec(&shares, schema, None)?)
}

fn joined(inputs: Vec<Physical>, lone: Lone, test: Option<PairTest>, partitions: usize) -> Result<Physical> {
    let side = |input: &Physical| -> Result<_> { Ok(sorted(shuffled(input.clone(), partitions)?, last_column(input))) };
    let (left, right) = (side(&inputs[0])?, side(&inputs[1])?);
    let kind = match lone {
        Lone::None => JoinType::Inner,
        Lone::OfFirst => JoinType::Left,
        Lone::OfBoth => JoinType::Full,
    };
    let (on, filter) = (vec![(last_column(&left), last_column(&right))], test.map(|test| test.filter(&left, &right)));
    let (order, nulls) = (vec![SortOptions::default()], NullEquality::NullEqualsNothing);
    Ok(Arc::new(SortMergeJoinExec::try_new(left, right, on, filter, kind, order, nulls)?))
}

/// For the run that is repeated to show a failed row. In one partition that is the first of its table, as it is on the
/// embedded engine, but a large table would take too long.
pub fn partitions_to_repeat(pieces: &Pieces, partitions: usize) -> usize {
    const SMALL_BYTES: u64 = 64 << 20;
    if pieces.bytes() < SMALL_BYTES { 1 } else { partitions }
}

/// The plan has one partition. `is_delivered` says whether it gives a receipt.
pub fn lower(pieces: &Pieces, work: &Work, is_delivered: bool, partitions: usize) -> Result<Physical> {
    let mut lowered: Vec<Physical> = Vec::new();
    for (index, piece) in pieces.list.iter().enumerate() {
        let assignment = Assignment { work: work.clone(), piece: index };
        let inputs: Vec<_> = piece.inputs.iter().map(|&input| lowered[input].clone()).collect();
        let (input, needs) = match &piece.intake {
            Intake::Shares(_) => (shares(partitions)?, Needs::Nothing),
            Intake::AsTheyAre => (UnionExec::try_new(inputs)?, Needs::Nothing),
            Intake::Grouped => {
                (sorted(shuffled(UnionExec::try_new(inputs)?, partitions)?, first_column()), Needs::Groups)
            }
            Intake::Ordered => {
                let mut rows = UnionExec::try_new(inputs)?;
                if !piece.inputs.iter().all(|&input| pieces.list[input].is_sorted) {
                    rows = sorted(rows, first_column());
                }
                if rows.output_partitioning().partition_count() > 1 {
                    rows = Arc::new(SortPreservingMergeExec::new(ascending(first_column()), rows));
                }
                (rows, Needs::Order)
            }
            Intake::Joined(lone, condition) => {
                let test = condition.as_ref().map(|_| PairTest::new(assignment.clone()));
                (joined(inputs, *lone, test, partitions)?, Needs::Nothing)
            }
        };
        let is_receipt = is_delivered && index + 1 == pieces.list.len();
        let schema = wire::schema(if is_receipt { &[DataType::BinaryView] } else { &piece.types });
        lowered.push(Arc::new(Operator::new(assignment, input, needs, schema, piece.is_sorted)));
    }
    Ok(lowered.pop().expect("the last piece gives the result"))
}

/// The one cell of a receipt.
pub fn receipt(batch: &Batch) -> Vec<u8> {
    datafusion::arrow::array::AsArray::as_binary_view(&batch.columns[0]).value(0).to_vec()
}
