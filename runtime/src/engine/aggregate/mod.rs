//! Reduces each group to one row.

mod by_group;
mod count;
mod deviation;
mod exact_sum;
mod float_total;
mod gather;
mod median;
mod numbers;
#[cfg(feature = "files")]
mod partial;
mod pick;
mod reduction;
mod total;
mod updating;

pub use by_group::{ByGroup, Labelled, relabelled};
#[cfg(feature = "files")]
pub use partial::Partial;
pub use reduction::{Reduction, inputs};
pub use updating::Updating;

use super::arrays::positions;
use super::flow::{Flow, State, check_size};
use super::keys::Groups;
use crate::columns::{Batch, Name};
use crate::plan::{Aggregate, Error, Plan};

pub fn batch(plan: &Plan, keys: &[Name], aggregates: &[Aggregate], flow: &Flow<'_>) -> Result<Batch, Error> {
    let keys = positions(&plan.inputs[0], keys);
    flow.drain(&|| Aggregation::new(plan, &keys, aggregates, Slots { per_group: 1, spread: None }))?.emit()
}

/// Turns each row's group into one of that group's slots, which start at the group's number times their count.
type Spread<'a> = dyn Fn(&Batch, &mut [u32]) -> Result<(), Error> + Sync + 'a;

/// An aggregate has one value for each slot, and gives a column for each of a group's slots.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    pub per_group: usize,
    pub spread: Option<&'a Spread<'a>>,
}

pub struct Aggregation<'a> {
    plan: &'a Plan,
    groups: Groups<'a>,
    slots: Slots<'a>,
    reductions: Vec<Reduction<'a>>,
    rows: usize,
}

impl<'a> Aggregation<'a> {
    pub fn new(plan: &'a Plan, keys: &'a [usize], aggregates: &'a [Aggregate], slots: Slots<'a>) -> Self {
        let input = &plan.inputs[0];
        let mut reductions = Vec::with_capacity(aggregates.len());
        for aggregate in aggregates {
            reductions.push(Reduction::new(aggregate, input));
        }
        Self { plan, groups: Groups::new(&input.fields, keys), slots, reductions, rows: 0 }
    }

    fn count_rows(&mut self, rows: usize) -> Result<(), Error> {
        self.rows += rows;
        check_size(self.plan, self.rows)
    }

    fn slot_count(&self) -> Result<usize, Error> {
        let slots = self.groups.len() * self.slots.per_group;
        if slots > u32::MAX as usize {
            return Err(Error::step(self.plan.site, format!("the result has more than {} cells", u32::MAX)));
        }
        Ok(slots)
    }

    /// Every slot of each of `groups`.
    fn slots_of(&self, groups: &[u32]) -> Vec<u32> {
        let width = self.slots.per_group as u32;
        groups.iter().flat_map(|group| group * width..(group + 1) * width).collect()
    }

    fn add(&mut self, batch: &Batch, spread: Option<&Spread<'_>>) -> Result<(), Error> {
        self.count_rows(batch.rows)?;
        let groups = self.groups.assign(batch);
        self.add_to(batch, groups, spread)
    }

    /// `slots` starts as the group of each row.
    fn add_to(&mut self, batch: &Batch, mut slots: Vec<u32>, spread: Option<&Spread<'_>>) -> Result<(), Error> {
        let count = self.slot_count()?;
        if let Some(spread) = spread {
            spread(batch, &mut slots)?;
        }
        for reduction in &mut self.reductions {
            reduction.update(batch, &slots, count);
        }
        Ok(())
    }

    /// A row for each group so far.
    pub fn emit(&mut self) -> Result<Batch, Error> {
        let (groups, width, count) = (self.groups.len(), self.slots.per_group, self.slot_count()?);
        if groups == 0 {
            return Ok(Batch::empty(&self.plan.fields));
        }
        self.groups.check(self.plan.site)?;
        let mut batch = self.groups.keys();
        let mut slots = vec![0; groups];
        for reduction in &mut self.reductions {
            let mut column = 0;
            while column < width {
                let (slots, mut group) = (slots.as_mut_slice(), 0);
                while group < groups {
                    slots[group] = (group * width + column) as u32;
                    group += 1;
                }
                batch.columns.push(reduction.emit(slots, count, &self.groups)?);
                column += 1;
            }
        }
        Ok(batch)
    }
}

impl State for Aggregation<'_> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        self.add(&batch, self.slots.spread)
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        self.count_rows(later.rows)?;
        let groups = self.groups.merge(later.groups);
        let (count, slots) = (self.slot_count()?, self.slots_of(&groups));
        for (reduction, later) in self.reductions.iter_mut().zip(later.reductions) {
            reduction.merge(later, &slots, count);
        }
        Ok(())
    }
}
