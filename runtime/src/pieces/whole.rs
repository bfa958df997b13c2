//! The steps that hold every row of a group, or of their tables.

use super::Room;
use super::exchange::{Gathered, Gathers};
use crate::columns::Batch;
use crate::plan::Error;

/// `step` gets the rows of each of the `sides`.
pub struct Whole<F> {
    pub sides: usize,
    pub step: F,
}

struct Held<'a, F> {
    step: &'a F,
    tables: Vec<Vec<Batch>>,
    bytes: usize,
}

impl<F: Fn(Vec<Vec<Batch>>) -> Result<Vec<Batch>, Error> + Send + Sync> Gathers for Whole<F> {
    fn start(&self, _: Room) -> Result<Box<dyn Gathered + '_>, Error> {
        Ok(Box::new(Held { step: &self.step, tables: vec![Vec::new(); self.sides], bytes: 0 }))
    }
}

impl<F: Fn(Vec<Vec<Batch>>) -> Result<Vec<Batch>, Error>> Gathered for Held<'_, F> {
    fn add(&mut self, side: usize, batch: Batch) -> Result<(), Error> {
        self.bytes += batch.bytes();
        self.tables[side].push(batch);
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.bytes
    }

    fn finish(self: Box<Self>) -> Result<Vec<Batch>, Error> {
        (self.step)(self.tables)
    }
}
