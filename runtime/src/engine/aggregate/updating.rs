//! An aggregate or a pivot that is kept up to date while a stream runs.

use super::{Aggregation, Slots, Spread};
use crate::columns::Batch;
use crate::engine::arrays::positions;
use crate::engine::pivot;
use crate::plan::{Error, Pivot, Plan, Step};
use crate::stream::codec::{Durable, Loader, Saver};

pub struct Updating<'a> {
    pub(super) aggregation: Aggregation<'a>,
    pub(super) spread: Option<Box<Spread<'a>>>,
}

impl<'a> Updating<'a> {
    /// Where the keys of `node` are in its input.
    pub fn keys(node: &Plan) -> Vec<usize> {
        let (Step::Aggregate { keys, .. } | Step::Pivot(Pivot { keys, .. })) = &node.step else { return Vec::new() };
        positions(&node.inputs[0], keys)
    }

    pub fn new(node: &'a Plan, keys: &'a [usize]) -> Result<Self, Error> {
        let (aggregates, per_group) = node.step.aggregates();
        let spread: Option<Box<Spread<'a>>> =
            if let Step::Pivot(step) = &node.step { Some(Box::new(pivot::spread(node, step)?)) } else { None };
        let mut aggregation = Aggregation::new(node, keys, aggregates, Slots { per_group, spread: None });
        let count = aggregation.slot_count()?;
        aggregation.reductions.iter_mut().for_each(|reduction| reduction.grow(count));
        Ok(Self { aggregation, spread })
    }

    pub fn push(&mut self, batch: &Batch) -> Result<(), Error> {
        if batch.rows > 0 {
            self.aggregation.add(batch, self.spread.as_deref())?;
            self.aggregation.reductions.iter_mut().for_each(|reduction| reduction.compact());
        }
        Ok(())
    }

    pub fn rows(&mut self) -> Result<Batch, Error> {
        self.aggregation.emit()
    }
}

impl Durable for Updating<'_> {
    fn save(&self, saver: &mut Saver) {
        let Aggregation { groups, reductions, rows, .. } = &self.aggregation;
        saver.number(*rows as u64);
        saver.batch(&groups.key_fields(), &groups.keys());
        reductions.iter().for_each(|reduction| reduction.save(saver));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let aggregation = &mut self.aggregation;
        aggregation.rows = loader.number()?;
        let keys = loader.batch(&aggregation.groups.key_fields())?;
        if keys.rows > 0 {
            aggregation.groups.assign_by(&keys, &(0..keys.columns.len()).collect::<Vec<_>>());
        }
        let count = aggregation.slot_count().ok()?;
        aggregation.reductions.iter_mut().try_for_each(|reduction| {
            reduction.grow(count);
            reduction.load(loader)
        })
    }
}
