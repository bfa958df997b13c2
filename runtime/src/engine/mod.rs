//! The embedded engine: runs a plan on Arrow batches.
//!
//! Row-wise steps are stages of a flow, which each batch passes through in one go. A step that needs many rows
//! drains its flow into one state per partition, merges those in order, and is the source of a new flow.

mod aggregate;
mod arrays;
mod buckets;
mod filter;
mod flat_map;
mod flow;
mod graph;
mod join;
mod keys;
mod limit;
mod live;
mod map;
mod over;
mod partners;
mod pivot;
mod prefetch;
mod project;
pub(crate) mod read;
mod reorder;
mod sort;
#[cfg(test)]
mod tests;
pub(crate) mod threads;
mod unpivot;
mod vectors;

use crate::columns::Batch;
use crate::plan::{Cause, Error, Plan, Step};
#[cfg(feature = "files")]
pub(crate) use aggregate::Partial;
pub(crate) use aggregate::Updating;
pub(crate) use arrays::{call, place, truths};
use flow::Flow;
pub use flow::Sink;
use graph::Task;
pub(crate) use join::side_by_side;
use live::Live;
pub(crate) use live::at_row;
use read::Feed;
#[cfg(feature = "files")]
pub(crate) use {
    join::test_pairs,
    live::{inputs_read, placeholder},
};

/// How a run is cut up. No result depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most rows that a source hands on at once.
    pub batch_rows: usize,
    /// How many parts each source is cut into, each with its own partial state. With `None`, one for a small table
    /// and otherwise enough for every core.
    pub partitions: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { batch_rows: 8192, partitions: None }
    }
}

/// A size at which one way of working gives way to another. The unit tests have their own, so that a few rows reach both.
const fn tuned(size: usize, in_tests: usize) -> usize {
    if cfg!(test) { in_tests } else { size }
}

/// Rows that stand in for the result of the node with this [`Plan::id`].
pub type Binding = (usize, Vec<Batch>);

/// The rows of `plan`, in order.
pub fn run(plan: &Plan, bindings: &[Binding], settings: Settings) -> Result<Vec<Batch>, Error> {
    run_through(plan, bindings, settings, None)
}

/// Turns a batch of a result into what its caller wants.
pub type Finish<'a> = &'a (dyn Fn(Batch) -> Result<Batch, Error> + Sync);

/// Like [`run`]. Each batch passes through `finish` on the thread that made it, while it is still in the cache.
pub fn run_through(
    plan: &Plan,
    bindings: &[Binding],
    settings: Settings,
    finish: Option<Finish<'_>>,
) -> Result<Vec<Batch>, Error> {
    let settings = Settings { batch_rows: settings.batch_rows.max(1), ..settings };
    let (tasks, source_rows) = graph::tasks(plan, bindings);
    if source_rows < threads::LARGE {
        return execute(&tasks, &[], settings)?.finished(finish);
    }
    let live = live::columns(&tasks);
    let rows = read::keep_shared([plan]).and_then(|()| execute(&tasks, &live, settings)?.finished(finish));
    rows.map_err(|error| with_whole_row(error, plan, &|| execute(&tasks, &[], settings)?.exhaust()))
}

/// Hands the rows of `plan` to `sink`, in order, as they are computed.
#[cfg(feature = "files")]
pub fn stream(plan: &Plan, sink: Sink<'_>) -> Result<(), Error> {
    let (settings, (tasks, _)) = (Settings::default(), graph::tasks(plan, &[]));
    let live = live::columns(&tasks);
    let streamed = read::keep_shared([plan]).and_then(|()| read::stream(&execute(&tasks, &live, settings)?, sink));
    streamed.map_err(|error| with_whole_row(error, plan, &|| execute(&tasks, &[], settings)?.exhaust()))
}

/// What the last step of `plan` makes of these rows of each of its inputs. Only the `live` columns are sure to be there.
#[cfg(feature = "files")]
pub fn apply(plan: &Plan, mut inputs: Vec<Vec<Batch>>, live: &[bool], settings: Settings) -> Result<Vec<Batch>, Error> {
    let task = Task { plan, rows: None, inputs: Vec::new(), readers: 0, wanted: None };
    let mut input = |side: usize| Flow::new(std::mem::take(&mut inputs[side]), settings);
    let mut flow = step(&task, &mut input, Live(live), settings)?;
    flow.shed(Live(live));
    flow.collect()
}

/// Each step of `plan` that reads a source, and which of its columns a run asks for.
#[cfg(feature = "files")]
pub fn columns_read(plan: &Plan) -> Vec<(&Plan, Vec<bool>)> {
    let (tasks, _) = graph::tasks(plan, &[]);
    let steps = tasks.iter().map(|task| task.plan).zip(live::columns(&tasks));
    steps.filter(|(plan, _)| matches!(plan.step, Step::Read { .. })).collect()
}

/// The row in an error lacks the columns that were shed, so `plan` is run `again` with all of them, if it can be.
pub fn with_whole_row(error: Error, plan: &Plan, again: &dyn Fn() -> Result<(), Error>) -> Error {
    if error.cause() != Cause::Step || !read::sources(plan).all(|source| source.repeats()) {
        return error;
    }
    // A column that was not read before may have a fault of its own.
    again().err().filter(Error::has_row).unwrap_or(error)
}

/// The flow of the last task. `live` has an entry for each task, or is empty to keep every column.
fn execute<'a>(tasks: &[Task<'a>], live: &'a [Vec<bool>], settings: Settings) -> Result<Flow<'a>, Error> {
    let mut flows: Vec<Flow<'_>> = Vec::with_capacity(tasks.len());
    let mut readers = Vec::with_capacity(tasks.len());
    for task in tasks {
        let live = Live(if live.is_empty() { &[] } else { &live[flows.len()] });
        let mut input = |side: usize| {
            let index = task.inputs[side];
            readers[index] -= 1;
            if readers[index] == 0 { flows[index].take() } else { flows[index].share() }
        };
        let mut flow = match (task.rows, &task.plan.step) {
            (Some(batches), _) => Flow::new(batches.to_vec(), settings),
            (None, Step::Read { fields, source }) => Flow::fed(Feed::of(&**source, fields.len(), live), settings),
            (None, _) => step(task, &mut input, live, settings)?,
        };
        flow.shed(live);
        if task.readers > 1 {
            flow = flow.for_readers(task.readers)?;
        }
        flows.push(flow);
        readers.push(task.readers);
    }
    Ok(flows.pop().expect("a plan has a node"))
}

fn step<'a>(
    task: &Task<'a>,
    input: &mut dyn FnMut(usize) -> Flow<'a>,
    live: Live<'a>,
    settings: Settings,
) -> Result<Flow<'a>, Error> {
    if let Step::Extern(step) = &task.plan.step {
        let mut whole = |side: usize| input(side).whole(&task.plan.inputs[side], task.plan);
        return Ok(Flow::new(step.batches(task.plan, &mut whole, settings)?, settings));
    }
    if let Step::Timed(step) = &task.plan.step {
        let whole = |(side, plan)| input(side).whole(plan, task.plan);
        let tables = task.plan.inputs.iter().enumerate().map(whole).collect::<Result<_, _>>()?;
        return Ok(Flow::new(step.on_tables(task.plan, tables)?, settings));
    }
    let (plan, first) = (task.plan, input(0));
    let batches = match &plan.step {
        Step::Input { .. } | Step::Read { .. } | Step::Extern(_) | Step::Timed(_) => {
            unreachable!("an input has its rows, and the others have run")
        }
        Step::Project(columns) => return Ok(first.then(project::stage(plan, columns))),
        Step::Map { functions, on_error } => return Ok(first.then(map::stage(plan, functions, *on_error))),
        Step::FlatMap(function) => return Ok(first.then_many(flat_map::stage(plan, function, live))),
        Step::Filter(function) => return Ok(first.then(filter::stage(plan, function, live))),
        Step::Unpivot { columns, .. } => return Ok(first.then_many(unpivot::stage(plan, columns))),
        Step::Join(join) => return join::flow(plan, join, first, input(1), live, settings),
        Step::Sort(keys) => return sort::flow(plan, keys, task.wanted, first, settings),
        Step::Reverse => reorder::reversed(&first.collect()?),
        Step::Rotate(row) => reorder::rotated(&first.collect()?, *row),
        Step::Refuse(message) => return Err(Error::step(plan.site, *message)),
        Step::Limit { keys, rows } => limit::batches(plan, keys, *rows, &first)?,
        Step::Aggregate { keys, aggregates } => vec![aggregate::batch(plan, keys, aggregates, &first)?],
        Step::Pivot(pivot) => vec![pivot::batch(plan, pivot, &first)?],
        Step::Over { keys, columns } => return over::flow(plan, keys, columns, first, settings),
        Step::Union => return first.chain(input(1)),
    };
    Ok(Flow::new(batches, settings))
}
