//! Holds rows in the batches that they came in, each batch for as long as one of its rows is needed.

use std::collections::BTreeMap;

use crate::columns::{Batch, Field, gather};

/// The number of a batch, and a row of it. Places sort in the order in which their rows came.
pub type Place = (u64, u32);

#[derive(Default)]
pub struct Store {
    /// Each with how many holds there are on its rows.
    batches: BTreeMap<u64, (Batch, usize)>,
    next: u64,
}

impl Store {
    /// Where `row` of the batch that is added next will be.
    pub fn place(&self, row: usize) -> Place {
        (self.next, row as u32)
    }

    pub fn add(&mut self, batch: &Batch, holds: usize) {
        if holds > 0 {
            self.batches.insert(self.next, (batch.clone(), holds));
            self.next += 1;
        }
    }

    /// Ends one hold on each of `places`.
    pub fn release(&mut self, places: &[Place]) {
        for run in places.chunk_by(|one, next| one.0 == next.0) {
            let (_, holds) = self.batches.get_mut(&run[0].0).expect("a row is held until it is released");
            *holds -= run.len();
            if *holds == 0 {
                self.batches.remove(&run[0].0);
            }
        }
    }

    pub fn gather(&self, fields: &[Field], places: &[Place]) -> Batch {
        let runs = || places.chunk_by(|one, next| one.0 == next.0);
        let mut numbers: Vec<_> = runs().map(|run| run[0].0).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let batches: Vec<_> = numbers.iter().map(|number| &self.batches[number].0).collect();
        match batches[..] {
            [] => Batch::empty(fields),
            [only] => only.take(&places.iter().map(|place| place.1).collect::<Vec<_>>().into()),
            _ => {
                let mut indices = Vec::with_capacity(places.len());
                for run in runs() {
                    let batch = numbers.partition_point(|&number| number < run[0].0);
                    indices.extend(run.iter().map(|place| (batch, place.1 as usize)));
                }
                let column = |index: usize| {
                    let parts: Vec<_> = batches.iter().map(|batch| &batch.columns[index]).collect();
                    gather::interleave(&parts, &indices)
                };
                Batch { columns: (0..fields.len()).map(column).collect(), rows: places.len() }
            }
        }
    }
}
