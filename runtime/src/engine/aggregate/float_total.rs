//! `sum` and `mean` of floats.

use arrow_array::ArrayRef;

use super::exact_sum::ExactSum;
use super::numbers::float_column;
use super::reduction::{Accumulator, Fault, all_in_one};
use crate::columns::{Batch, Reader, Type};
use crate::engine::arrays::floats;
use crate::stream::codec::{Durable, Loader, Saver};

pub struct FloatTotals<'a> {
    ty: &'a Type,
    is_mean: bool,
    /// Each slot's sum, and how many values it is of.
    totals: Vec<(ExactSum, u32)>,
}

impl<'a> FloatTotals<'a> {
    pub fn new(ty: &'a Type, is_mean: bool) -> Self {
        Self { ty, is_mean, totals: Vec::new() }
    }

    #[cfg(feature = "files")]
    pub fn slot(&mut self, slot: usize) -> &mut dyn Durable {
        &mut self.totals[slot]
    }
}

impl Accumulator for FloatTotals<'_> {
    fn grow(&mut self, count: usize) {
        self.totals.resize_with(count, Default::default);
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        let values = floats(&Reader::new(&batch.columns[column], self.ty));
        if all_in_one(self.totals.len(), slots) {
            let (sum, count) = &mut self.totals[0];
            sum.add_all(&values);
            *count += values.len() as u32;
            return;
        }
        for (&value, &slot) in values.iter().zip(slots) {
            if let Some((sum, count)) = self.totals.get_mut(slot as usize) {
                sum.add(value);
                *count += 1;
            }
        }
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        for (theirs, &slot) in later.totals.iter().zip(slots) {
            let (sum, count) = &mut self.totals[slot as usize];
            sum.merge(&theirs.0);
            *count += theirs.1;
        }
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        Ok(float_column(&self.ty.kind, slots.len(), &mut |row| {
            let (sum, count) = &self.totals[slots[row] as usize];
            (*count > 0).then(|| sum.divided_by(if self.is_mean { f64::from(*count) } else { 1.0 }))
        }))
    }
}

impl Durable for (ExactSum, u32) {
    fn save(&self, saver: &mut Saver) {
        self.0.save(saver);
        self.1.save(saver);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.0.load(loader)?;
        self.1.load(loader)
    }
}

impl Durable for FloatTotals<'_> {
    fn save(&self, saver: &mut Saver) {
        self.totals.iter().for_each(|total| total.save(saver));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.totals.iter_mut().try_for_each(|total| total.load(loader))
    }
}
