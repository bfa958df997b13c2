//! An aggregate or a pivot. Where its states are small, they are exchanged in place of the rows.

use arrow_array::Array;

use super::cut::{Cutter, Open};
use super::exchange::{Early, Gathered, Gathers};
use super::layout::Layout;
use super::{Room, position};
use crate::columns::Batch;
use crate::engine::{Partial, Updating};
use crate::plan::{Aggregate, Error, Plan, Reducer};

/// About what one aggregate takes for one group.
const STATE_BYTES: usize = 48;
/// So many rows fill a chunk too, so that a count never comes near its limit before the exchange.
const CHUNK_ROWS: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    RowsToStates,
    StatesToResults,
    RowsToResults,
}

struct Aggregation {
    node: Plan,
    keys: Vec<usize>,
    /// A group stands where its first row did.
    position: Aggregate,
    phase: Phase,
}

impl Aggregation {
    fn new(node: &Plan, phase: Phase) -> Self {
        let (node, reducer) = (position::step_with(node), Reducer::Min(position::NAME.into()));
        let position = Aggregate { name: position::NAME.into(), reducer, condition: None, site: node.site };
        Self { keys: Updating::keys(&node), node, position, phase }
    }

    /// Whether its state grows with every row.
    fn holds_rows(&self) -> bool {
        let is_small = |reducer| !matches!(reducer, &Reducer::Median(_) | Reducer::Collect(_) | Reducer::Fold(_));
        !self.node.step.aggregates().0.iter().all(|aggregate| is_small(&aggregate.reducer))
    }
}

struct Groups<'a> {
    step: &'a Aggregation,
    partial: Partial<'a>,
    chunk: usize,
    bytes: usize,
}

impl Gathers for Aggregation {
    fn start(&self, room: Room) -> Result<Box<dyn Gathered + '_>, Error> {
        let partial = Partial::new(&self.node, &self.keys, &self.position)?;
        Ok(Box::new(Groups { step: self, partial, chunk: room.chunk, bytes: 0 }))
    }
}

impl Gathered for Groups<'_> {
    fn add(&mut self, _: usize, batch: Batch) -> Result<(), Error> {
        let before = self.partial.groups();
        match self.step.phase {
            Phase::StatesToResults => self.partial.add_states(&batch)?,
            _ => self.partial.add_rows(&batch)?,
        }
        let (new, (aggregates, width)) = (self.partial.groups() - before, self.step.node.step.aggregates());
        let rows = if self.step.holds_rows() { batch.rows } else { new };
        self.bytes += batch.bytes() * rows / batch.rows + new * (aggregates.len() * width + 1) * STATE_BYTES;
        Ok(())
    }

    fn bytes(&self) -> usize {
        if self.partial.rows() < CHUNK_ROWS { self.bytes } else { self.bytes.max(self.chunk) }
    }

    fn finish(self: Box<Self>) -> Result<Vec<Batch>, Error> {
        if self.step.phase == Phase::RowsToStates {
            return if self.partial.groups() == 0 { Ok(Vec::new()) } else { Ok(vec![self.partial.states()?]) };
        }
        let mut results = self.partial.results()?;
        // With no key there is a group even where there is no row.
        if results.columns[0].null_count() > 0 {
            results = position::counted(position::without(results), &mut 0);
        }
        Ok(vec![results])
    }
}

impl Cutter {
    pub fn aggregate(&mut self, node: &Plan, input: Open, layout: Layout) -> Result<Open, Error> {
        if !Partial::has_states(node) {
            let step = Aggregation::new(node, Phase::RowsToResults);
            return self.exchanged(node.site, vec![(input, step.keys.clone())], step, layout);
        }
        let early = Aggregation::new(node, Phase::RowsToStates);
        let (states, keys) = (Layout(Partial::types(&early.node, &early.position)), (1..=early.keys.len()).collect());
        let input = Open { layout: states, is_sorted: false, ..input.then(Early(early)) };
        self.exchanged(node.site, vec![(input, keys)], Aggregation::new(node, Phase::StatesToResults), layout)
    }
}
