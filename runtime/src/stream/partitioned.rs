//! Runs a plan on streams that have partitions, as a job does.

use super::lanes::Lanes;
use super::operator::Chunk;
use super::plan::{Graph, Work};
use super::running::{Running, State};
use super::time::{END, Time};
use super::{Role, role, source};
use crate::columns::{Batch, Field};
use crate::flow::Flow;
use crate::plan::{Error, Plan, Site};

/// An input whose rows arrive in several partitions.
pub fn partitioned_source(site: &'static Site, fields: &[Field]) -> Flow {
    source::flow(site, fields)
}

pub struct PartitionedPlan(Graph);

impl PartitionedPlan {
    pub fn new(plan: &Plan) -> Result<Self, Error> {
        let graph = Graph::new(plan, &[])?;
        // Its watermarks save more than those of a plain stream, so neither resumes from the other's checkpoint.
        Ok(Self(Graph { has_lanes: true, fingerprint: !graph.fingerprint, ..graph }))
    }

    /// Whether the result is a whole table each time, and not only the new rows.
    pub fn is_updating(&self) -> bool {
        matches!(self.0.tasks.last().map(|task| &task.work), Some(Work::Update(_)))
    }

    /// The first step that waits for a watermark which no `.watermark` step gives it.
    pub fn step_without_watermark(&self) -> Option<&'static Site> {
        let mut has_watermark = Vec::new();
        for task in &self.0.tasks {
            let all_have = task.inputs.iter().all(|&input| has_watermark[input]);
            has_watermark.push(match role(&task.node) {
                _ if task.table().is_some() => true,
                Some(Role::Source) => false,
                Some(Role::Watermark) => true,
                Some(_) if !all_have => return Some(task.node.site),
                _ => all_have,
            });
        }
        None
    }

    pub fn start(&self, checkpoint: Option<&[u8]>) -> Result<Partitioned<'_>, Error> {
        let running = match checkpoint {
            Some(checkpoint) => Running::resume(&self.0, checkpoint),
            None => Running::start(&self.0),
        };
        running.map(|running| Partitioned { running, graph: &self.0 })
    }
}

/// A source that its plan does not read is ignored.
pub struct Partitioned<'a> {
    running: Running<'a, ()>,
    graph: &'a Graph,
}

impl Partitioned<'_> {
    /// Calls `visit` with the task of `source`, for each `.watermark` step that its rows reach.
    fn each_watermark(&mut self, source: &Plan, mut visit: impl FnMut(usize, &mut Lanes)) {
        let tasks = &self.graph.tasks;
        let Some(first) = tasks.iter().position(|task| task.node.id() == source.id()) else { return };
        let mut is_reached = vec![false; tasks.len()];
        for (index, (task, state)) in tasks.iter().zip(&mut self.running.states).enumerate() {
            is_reached[index] = index == first || task.inputs.iter().any(|&input| is_reached[input]);
            if let State::Operator(operator) = state
                && let Some(lanes) = operator.lanes().filter(|_| is_reached[index])
            {
                visit(first, lanes);
            }
        }
    }

    /// Says, for each partition of `source`, whether it is idle. Every source needs this before any rows are sent.
    pub fn set_idle(&mut self, source: &Plan, idle: &[bool]) -> Result<(), Error> {
        self.each_watermark(source, |task, lanes| {
            idle.iter().enumerate().for_each(|(partition, &is_idle)| lanes.set_idle((task, partition), is_idle));
        });
        if self.running.reads(source) { self.running.feed(source, Chunk::empty(&source.fields)) } else { Ok(()) }
    }

    pub fn send(&mut self, source: &Plan, partition: usize, rows: &Batch) -> Result<(), Error> {
        self.each_watermark(source, |task, lanes| lanes.switch_to((task, partition)));
        let sent = if self.running.reads(source) { self.running.send_rows(source, rows) } else { Ok(()) };
        self.each_watermark(source, |_, lanes| lanes.leave());
        sent
    }

    /// The event time that a partition has reached, in nanoseconds. `None` if no watermark follows it.
    pub fn latest(&mut self, source: &Plan, partition: usize) -> Option<Time> {
        let mut least = None;
        self.each_watermark(source, |task, lanes| {
            least = Some(lanes.latest((task, partition)).min(least.unwrap_or(END)));
        });
        least
    }

    pub fn close(&mut self, source: &Plan) -> Result<(), Error> {
        if self.running.reads(source) { self.running.advance(source, END) } else { Ok(()) }
    }

    /// All the state, and the output that has not been taken.
    pub fn checkpoint(&self) -> Result<Vec<u8>, Error> {
        self.running.checkpoint()
    }

    /// The rows that have come out since the last call, or the whole of an updating table, with the plan's columns.
    pub fn take_output(&mut self) -> Result<Vec<Batch>, Error> {
        self.running.take_output()
    }
}
