//! A plan, checked and prepared to run on streams.

use std::fmt::Write;
use std::marker::PhantomData;

use hashbrown::HashMap;

use super::classify::{Mode, mode};
use super::codec::hash;
use super::running::Running;
use super::stage::Stage;
use super::{Role, role};
use crate::columns::{Batch, Kind, Name, Type};
use crate::engine::{self, Binding, Settings, Updating};
use crate::plan::{Aggregate, Error, Pivot, Plan, Step, Window};
use crate::table::Table;

/// A pipeline on [`Stream`](crate::Stream)s, ready to start. [`Table::on_streams`] makes one.
///
/// ```
/// use pipeline_test::{Stream, prelude::*};
///
/// #[derive(Schema)]
/// struct Click { at: Timestamp }
/// #[derive(Schema, Debug, PartialEq)]
/// struct Count { n: i64 }
///
/// pipeline! {
///     fn per_minute(clicks: Table<Click>) -> Table<Count> {
///         clicks.window(at, tumbling(1m)).agg(n = count()).select(n)
///     }
/// }
///
/// let clicks = Stream::<Click>::new();
/// let plan = per_minute(&clicks).on_streams()?;
/// let mut running = plan.start()?;
/// running.send(&clicks, [Click { at: Timestamp::UNIX_EPOCH }])?;
///
/// let mut running = plan.resume(&running.checkpoint()?)?;
/// running.watermark(&clicks, Timestamp::UNIX_EPOCH + TimeDelta::minutes(1))?;
/// assert_eq!(running.output().rows::<Count>()?, [Count { n: 1 }]);
/// # Ok::<(), pipeline_test::Error>(())
/// ```
pub struct StreamPlan<S> {
    graph: Graph,
    shape: PhantomData<fn() -> S>,
}

impl<S> Table<S> {
    /// Prepares a pipeline that was called with [`Stream`](crate::Stream)s, and computes the tables that it joins.
    ///
    /// # Errors
    /// If an input does not fit its parameter, a step cannot run on a stream, or a step fails on a table.
    pub fn on_streams(&self) -> Result<StreamPlan<S>, Error> {
        Ok(StreamPlan { graph: Graph::new(&self.planned()?.plan, &[])?, shape: PhantomData })
    }
}

impl<S> StreamPlan<S> {
    /// Starts with no rows sent.
    ///
    /// # Errors
    /// If a step fails on the rows of a table.
    pub fn start(&self) -> Result<Running<'_, S>, Error> {
        Running::start(&self.graph)
    }

    /// Goes on from where [`Running::checkpoint`] was called.
    ///
    /// # Errors
    /// If the checkpoint is truncated or damaged, has another format version, or was written by another plan.
    pub fn resume(&self, checkpoint: &[u8]) -> Result<Running<'_, S>, Error> {
        Running::resume(&self.graph, checkpoint)
    }
}

/// How a node is run.
pub enum Work {
    Table(Batch),
    Source,
    Stage(Stage),
    /// With an operator of its own.
    Stateful,
    /// An aggregate without a window, on the columns at these positions.
    Update(Vec<usize>),
}

pub struct Task {
    pub node: Plan,
    pub work: Work,
    /// The tasks of the node's inputs.
    pub inputs: Vec<usize>,
    /// The columns of its result that later steps take their event time from.
    pub clocks: Vec<Name>,
}

pub struct Graph {
    pub plan: Plan,
    /// Each after its inputs. Steps after an aggregate without a window are not here: they run when its rows are read.
    pub tasks: Vec<Task>,
    pub fingerprint: u64,
    /// Whether its streams have partitions.
    pub has_lanes: bool,
}

impl Graph {
    /// `bindings` replace the rows of input tables.
    pub fn new(plan: &Plan, bindings: &[Binding]) -> Result<Self, Error> {
        let (nodes, mut modes) = (plan.nodes(), HashMap::new());
        for node in &nodes {
            let inputs: Vec<_> = node.inputs.iter().map(|input| modes[&input.id()]).collect();
            modes.insert(node.id(), mode(node, &inputs)?);
        }
        let is = |node: &Plan, mode| modes[&node.id()] == mode;
        let streamed = nodes.iter().filter(|node| !is(node, Mode::Table));
        let read: Vec<_> = streamed.flat_map(|node| &node.inputs).chain([plan]).map(Plan::id).collect();

        let (mut tasks, mut numbers) = (Vec::<Task>::new(), HashMap::new());
        for node in nodes.into_iter().filter(|node| read.contains(&node.id())) {
            if node.inputs.first().is_some_and(|input| is(input, Mode::Updating)) {
                break;
            }
            let fed_by = if is(node, Mode::Table) { &[] } else { &node.inputs[..] };
            let inputs: Vec<usize> = fed_by.iter().map(|input| numbers[&input.id()]).collect();
            let work = match &node.step {
                _ if is(node, Mode::Table) => {
                    Work::Table(Batch::concat(&node.fields, &engine::run(node, bindings, Settings::default())?))
                }
                _ if is(node, Mode::Updating) => Work::Update(Updating::keys(node)),
                _ if role(node) == Some(Role::Source) => Work::Source,
                Step::Timed(_) | Step::Union => Work::Stateful,
                _ => Work::Stage(Stage::new(node, &inputs.iter().map(|&task| tasks[task].table()).collect::<Vec<_>>())),
            };
            numbers.insert(node.id(), tasks.len());
            tasks.push(Task { node: node.clone(), work, inputs, clocks: Vec::new() });
        }
        super::lineage::trace(&mut tasks);
        Ok(Self { plan: plan.clone(), fingerprint: fingerprint(&tasks), tasks, has_lanes: false })
    }
}

impl Task {
    pub fn table(&self) -> Option<&Batch> {
        if let Work::Table(rows) = &self.work { Some(rows) } else { None }
    }
}

/// Covers the steps, their settings, and the names and types of their columns, but no place in the source.
fn fingerprint(tasks: &[Task]) -> u64 {
    let mut text = String::new();
    for Task { node, inputs, .. } in tasks {
        let measured = |aggregate: &Aggregate| aggregate.site.text;
        // An input's site has its name, which may change.
        let step = if inputs.is_empty() { "" } else { node.site.text };
        let settings = match &node.step {
            _ if inputs.is_empty() => String::new(),
            Step::Project(columns) => columns.iter().map(|(from, _)| format!("{from},")).collect(),
            Step::Aggregate { aggregates, .. } => aggregates.iter().map(measured).collect(),
            Step::Pivot(Pivot { column, aggregate, .. }) => format!("{column},{}", measured(aggregate)),
            Step::Over { columns, .. } => {
                let of = |column: &Window| if let Window::Aggregate(of) = column { measured(of) } else { "," };
                columns.iter().map(of).collect()
            }
            _ => String::new(),
        };
        let keys = if inputs.is_empty() { String::new() } else { crate::plan::keys_text(node) };
        write!(text, "\n{inputs:?}{step}{keys};{settings};").expect("a string takes any text");
        node.fields.iter().for_each(|field| describe(&field.name, &field.ty, &mut text));
    }
    hash(text.as_bytes())
}

/// A type's own text leaves out its places, and what is inside a struct or an enum.
fn describe(name: &str, ty: &Type, text: &mut String) {
    *text += &format!("{name}:{ty}.{}(", ty.kind.places());
    match &ty.kind {
        Kind::Struct(inner) => inner.fields.iter().for_each(|it| describe(&it.name, &it.ty, text)),
        Kind::Enum(inner) => text.extend(inner.variants.iter().flat_map(|variant| [variant.0, ","])),
        _ => ty.children().into_iter().for_each(|child| describe("", child, text)),
    }
    text.push(')');
}
