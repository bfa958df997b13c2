//! The aggregates of an `over`, on a group of any size. Each row is sent twice: first to be aggregated, as a state if it
//! can be, and then to get its group's results.

use super::aggregate::{Aggregation, Groups};
use super::cut::{Cutter, Open};
use super::exchange::{Gathered, Gathers};
use super::layout::Layout;
use super::{Room, position};
use crate::columns::{Batch, Name};
use crate::engine::place;
use crate::plan::{Aggregate, Error, Plan, Step};

struct Totals {
    aggregation: Aggregation,
    /// Where each result goes.
    places: Vec<usize>,
}

struct Waiting<'a> {
    groups: Groups<'a>,
    places: &'a [usize],
    batches: Vec<Batch>,
    bytes: usize,
}

impl Gathers for Totals {
    fn start(&self, room: Room) -> Result<Box<dyn Gathered + '_>, Error> {
        Ok(Box::new(Waiting {
            groups: self.aggregation.groups(room)?,
            places: &self.places,
            batches: Vec::new(),
            bytes: 0,
        }))
    }
}

impl Gathered for Waiting<'_> {
    fn add(&mut self, side: usize, batch: Batch) -> Result<(), Error> {
        if side == 0 {
            return self.groups.add(side, batch);
        }
        self.bytes += batch.bytes();
        self.batches.push(batch);
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.groups.bytes() + self.bytes
    }

    fn ready(&mut self) -> Result<Vec<Batch>, Error> {
        let mut batches = std::mem::take(&mut self.batches);
        self.bytes = 0;
        for batch in &mut batches {
            let results = self.groups.partial.results_for(batch)?;
            self.places.iter().zip(results).for_each(|(&position, column)| place(batch, position, column));
        }
        Ok(batches)
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<Batch>, Error> {
        self.ready()
    }
}

impl Cutter {
    /// `node` is an `over` that has only these `aggregates`.
    pub fn totals(
        &mut self,
        node: &Plan,
        input: Open,
        keys: &[Name],
        aggregates: Vec<Aggregate>,
        layout: Layout,
    ) -> Result<Open, Error> {
        let places = aggregates.iter().map(|it| position::step_with(node).position(&it.name)).collect();
        let totals = node.inputs[0].then(Step::Aggregate { keys: keys.to_vec(), aggregates }, node.site);
        let (first, aggregation) = Aggregation::prepared(&totals, input.branch());
        let second = (input.branch(), aggregation.keys.clone());
        self.forked(node.site, input, [first, second], Totals { aggregation, places }, layout)
    }
}
