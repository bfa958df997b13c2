//! A plan that is running on streams.

use std::marker::PhantomData;

use super::codec::{Durable, Loader, Saver};
use super::operator::{Chunk, Operator, Surroundings};
use super::plan::{Graph, Task, Work};
use super::source::{Stream, misuse};
use super::steps::Union;
use super::time::{self, END, START, Time};
use crate::columns::recode::recode;
use crate::columns::{Batch, Field, Rounding, Timestamp};
use crate::engine::{self, Binding, Settings, Updating};
use crate::flow::{Call, Flow};
use crate::plan::{Error, Plan, Step};
use crate::table::{IntoTable, Table};

/// A pipeline that is running on streams. See [`StreamPlan`](crate::StreamPlan) for an example.
///
/// Once a step has failed, every call gives its error. Resume from a checkpoint to go on.
pub struct Running<'a, S> {
    graph: &'a Graph,
    /// One for each task.
    pub(super) states: Vec<State<'a>>,
    /// The rows that have come out, and have not been read.
    output: Vec<Batch>,
    failure: Option<Error>,
    shape: PhantomData<fn() -> S>,
}

pub(super) enum State<'a> {
    None,
    Watermark(Time),
    Operator(Box<dyn Operator + 'a>),
    Updating(Box<Updating<'a>>),
}

impl<S> Running<'_, S> {
    /// Sends rows or Arrow batches that have the stream's columns.
    ///
    /// # Errors
    /// If the rows do not fit, the pipeline does not read this stream, the stream is closed, or a step fails.
    pub fn send<R>(&mut self, stream: &Stream<R>, rows: impl IntoTable<R>) -> Result<(), Error> {
        let source = &stream.flow.plan;
        let table = Call::open(source.site, rows.given(source.site), &source.fields, false)?;
        self.send_rows(source, &rows_for(source, &table.plan, &[])?)
    }

    /// Says that no more rows before `time` are expected on the stream.
    ///
    /// # Errors
    /// If that moves the watermark back, the pipeline does not read this stream, it is closed, or a step fails.
    pub fn watermark<R>(&mut self, stream: &Stream<R>, time: Timestamp) -> Result<(), Error> {
        self.advance(&stream.flow.plan, time::of(time))
    }

    /// Ends the stream, which closes every window that waits only for it.
    ///
    /// # Errors
    /// If the pipeline does not read this stream, it is closed already, or a step fails.
    pub fn close<R>(&mut self, stream: &Stream<R>) -> Result<(), Error> {
        self.advance(&stream.flow.plan, END)
    }

    /// The rows that have come out since the last call; or, after an aggregate without a window, its whole table.
    pub fn output(&mut self) -> Table<S> {
        let plan = &self.graph.plan;
        Table::new(self.take_output().map(|batches| Flow::input(plan.site, plan.fields.to_vec(), batches)))
    }

    /// All the state, and the output that has not been read, for [`StreamPlan::resume`](crate::StreamPlan::resume).
    ///
    /// # Errors
    /// If a step has failed.
    pub fn checkpoint(&self) -> Result<Vec<u8>, Error> {
        self.check_alive()?;
        Ok(Saver::checkpoint(self.graph.fingerprint, |saver| {
            for state in &self.states {
                match state {
                    State::None => {}
                    State::Watermark(watermark) => saver.number(*watermark),
                    State::Operator(operator) => operator.save(saver),
                    State::Updating(table) => table.save(saver),
                }
            }
            saver.batch(self.output_fields(), &Batch::concat(self.output_fields(), &self.output));
        }))
    }
}

impl<'a, S> Running<'a, S> {
    fn new(graph: &'a Graph) -> Result<Self, Error> {
        let state = |Task { node, work, inputs, clocks }: &'a Task| {
            let is_table: Vec<_> = inputs.iter().map(|&input| graph.tasks[input].table().is_some()).collect();
            Ok(match (work, &node.step) {
                (Work::Table(_) | Work::Stage(_), _) => State::None,
                (Work::Source, _) => State::Watermark(START),
                (Work::Stateful, Step::Timed(step)) => State::Operator(
                    step.start(node, Surroundings { is_table: &is_table, clocks, has_lanes: graph.has_lanes }),
                ),
                (Work::Stateful, _) => State::Operator(Box::new(Union::new(&node.fields))),
                (Work::Update(keys), _) => State::Updating(Box::new(Updating::new(node, keys)?)),
            })
        };
        let states = graph.tasks.iter().map(state).collect::<Result<_, Error>>()?;
        Ok(Self { graph, states, output: Vec::new(), failure: None, shape: PhantomData })
    }

    pub(super) fn start(graph: &'a Graph) -> Result<Self, Error> {
        let mut running = Self::new(graph)?;
        running.flow(graph.tasks.iter().map(|task| task.table().cloned().map(Chunk::table)).collect())?;
        Ok(running)
    }

    pub(super) fn resume(graph: &'a Graph, checkpoint: &[u8]) -> Result<Self, Error> {
        let mut running = Self::new(graph)?;
        let load = |loader: &mut Loader<'_>| {
            for state in &mut running.states {
                match state {
                    State::None => {}
                    State::Watermark(watermark) => *watermark = loader.number()?,
                    State::Operator(operator) => operator.load(loader)?,
                    State::Updating(table) => table.load(loader)?,
                }
            }
            running.output.push(loader.batch(running.output_fields())?);
            Some(())
        };
        Loader::checkpoint(checkpoint, graph.fingerprint, load).map_err(|problem| Error::table(None, problem))?;
        Ok(running)
    }

    fn output_fields(&self) -> &'a [Field] {
        &self.graph.plan.fields
    }

    fn check_alive(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub(super) fn reads(&self, source: &Plan) -> bool {
        self.graph.tasks.iter().any(|task| task.node.id() == source.id())
    }

    pub(super) fn send_rows(&mut self, source: &Plan, batch: &Batch) -> Result<(), Error> {
        self.feed(source, Chunk { batch: batch.clone(), ticks: (0..batch.rows as u32).collect(), marks: Vec::new() })
    }

    pub(super) fn advance(&mut self, source: &Plan, watermark: Time) -> Result<(), Error> {
        self.feed(source, Chunk { marks: vec![(0, watermark)], ..Chunk::empty(&source.fields) })
    }

    pub(super) fn feed(&mut self, source: &Plan, chunk: Chunk) -> Result<(), Error> {
        self.check_alive()?;
        let task = self.graph.tasks.iter().position(|task| task.node.id() == source.id());
        let Some((task, State::Watermark(watermark))) = task.map(|task| (task, &mut self.states[task])) else {
            return Err(Error::table(None, "the pipeline was not called with this stream"));
        };
        let next = chunk.marks.last().map(|mark| mark.1);
        if let Some(misuse) = misuse(*watermark, next) {
            return Err(Error::table(None, misuse));
        }
        *watermark = next.unwrap_or(*watermark);
        let mut chunks = vec![None; self.states.len()];
        chunks[task] = Some(chunk);
        self.flow(chunks).inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Takes what the inputs have in `chunks` through every step that it reaches.
    fn flow(&mut self, mut chunks: Vec<Option<Chunk>>) -> Result<(), Error> {
        let tasks = &self.graph.tasks;
        for (index, (task, state)) in tasks.iter().zip(&mut self.states).enumerate() {
            if task.inputs.iter().all(|&input| chunks[input].is_none()) {
                continue;
            }
            for &input in &task.inputs {
                chunks[input].get_or_insert_with(|| Chunk::empty(&tasks[input].node.fields));
            }
            let inputs: Vec<_> = task.inputs.iter().flat_map(|&input| &chunks[input]).collect();
            chunks[index] = match (&task.work, state) {
                (Work::Stage(stage), _) => Some(stage.push(inputs[stage.side])?),
                (_, State::Operator(operator)) => Some(operator.push(&inputs)?),
                (_, State::Updating(table)) => table.push(&inputs[0].batch).map(|()| None)?,
                _ => unreachable!("a table and a source have no input"),
            };
        }
        self.output.extend(chunks.pop().flatten().map(|chunk| chunk.batch).filter(|batch| batch.rows > 0));
        Ok(())
    }

    /// Whether the output is a whole table each time, and not only the new rows.
    pub(super) fn is_updating(&self) -> bool {
        matches!(self.states.last(), Some(State::Updating(_)))
    }

    pub(super) fn take_output(&mut self) -> Result<Vec<Batch>, Error> {
        self.check_alive()?;
        match self.states.last_mut().zip(self.graph.tasks.last()) {
            Some((State::Updating(table), task)) => {
                engine::run(&self.graph.plan, &[(task.node.id(), vec![table.rows()?])], Settings::default())
            }
            _ => Ok(std::mem::take(&mut self.output)),
        }
    }

    /// A paragraph for each step that may hold rows back.
    pub(super) fn status(&self) -> Vec<String> {
        let status = |(task, state): (&Task, &State<'_>)| {
            let (State::Operator(operator), site) = (state, task.node.site) else { return None };
            Some(format!("At {} ({site}) {}", site.text, operator.status()?))
        };
        self.graph.tasks.iter().zip(&self.states).filter_map(status).collect()
    }
}

/// The rows of `table`, which has the columns of the stream `source`, as that stores them.
pub fn rows_for(source: &Plan, table: &Plan, bindings: &[Binding]) -> Result<Batch, Error> {
    let all = Batch::concat(&table.fields, &engine::run(table, bindings, Settings::default())?);
    let column = |Field { name, ty, .. }: &Field| {
        let at = table.position(name);
        let unfit = |(row, unfit)| Error::table(Some(table.site), format!("row {}, column `{name}`: {unfit}", row + 1));
        recode(&all.columns[at], &table.fields[at].ty, ty, Rounding::Exact).map_err(unfit)
    };
    Ok(Batch { columns: source.fields.iter().map(column).collect::<Result<_, _>>()?, rows: all.rows })
}
