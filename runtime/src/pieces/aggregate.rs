//! An aggregate or a pivot. Where its states are small, they are exchanged in place of the rows.

use arrow_array::Array;

use super::cut::{Cutter, Open};
use super::exchange::{Early, Gathered, Gathers, Side};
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

pub struct Aggregation {
    node: Plan,
    pub keys: Vec<usize>,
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

    /// What is to be exchanged of `input`, and the rest of the work of `node`.
    pub fn prepared(node: &Plan, input: Open) -> (Side, Self) {
        if !Partial::has_states(node) {
            let step = Self::new(node, Phase::RowsToResults);
            return ((input, step.keys.clone()), step);
        }
        let early = Self::new(node, Phase::RowsToStates);
        let (layout, keys) = (Layout(Partial::types(&early.node, &early.position)), (1..=early.keys.len()).collect());
        ((Open { layout, is_sorted: false, ..input.then(Early(early)) }, keys), Self::new(node, Phase::StatesToResults))
    }

    pub fn groups(&self, room: Room) -> Result<Groups<'_>, Error> {
        let partial = Partial::new(&self.node, &self.keys, &self.position)?;
        Ok(Groups { step: self, partial, chunk: room.chunk, bytes: 0 })
    }

    /// Whether its state may grow with every row.
    fn holds_rows(&self) -> bool {
        self.node.step.aggregates().0.iter().any(|it| {
            matches!(
                it.reducer,
                Reducer::CountDistinct(_) | Reducer::Median(_) | Reducer::Collect(_) | Reducer::Fold(_)
            )
        })
    }
}

pub struct Groups<'a> {
    step: &'a Aggregation,
    pub partial: Partial<'a>,
    chunk: usize,
    bytes: usize,
}

impl Gathers for Aggregation {
    fn start(&self, room: Room) -> Result<Box<dyn Gathered + '_>, Error> {
        Ok(Box::new(self.groups(room)?))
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
        let (side, step) = Aggregation::prepared(node, input);
        self.exchanged(node.site, vec![side], step, layout)
    }
}
