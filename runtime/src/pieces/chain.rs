//! Tasks one after another, and side by side.

use super::{Room, Task, Worker};
use crate::columns::Batch;
use crate::engine::Sink;
use crate::plan::Error;

/// Each worker takes what the one before it gives.
pub struct Chain<'a>(Vec<Box<dyn Worker + 'a>>);

impl<'a> Chain<'a> {
    pub fn new(tasks: &'a [Box<dyn Task>], room: Room) -> Result<Self, Error> {
        tasks.iter().map(|task| task.start(room)).collect::<Result<_, _>>().map(Self)
    }
}

fn pass(workers: &mut [Box<dyn Worker + '_>], batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
    match workers.split_first_mut() {
        _ if batch.rows == 0 => Ok(()),
        Some((first, later)) => first.push(batch, &mut |batch| pass(later, batch, sink)),
        None => sink(batch),
    }
}

impl Worker for Chain<'_> {
    fn push(&mut self, batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        pass(&mut self.0, batch, sink)
    }

    fn finish(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        let mut unfinished = self.0.as_mut_slice();
        while let Some((first, later)) = unfinished.split_first_mut() {
            first.finish(&mut |batch| pass(later, batch, sink))?;
            unfinished = later;
        }
        Ok(())
    }
}

/// Every row goes through each of these lists of tasks, which give the same columns.
pub struct Fork(pub Vec<Vec<Box<dyn Task>>>);

impl Task for Fork {
    fn start(&self, room: Room) -> Result<Box<dyn Worker + '_>, Error> {
        Ok(Box::new(self.0.iter().map(|tasks| Chain::new(tasks, room)).collect::<Result<Vec<_>, _>>()?))
    }
}

impl Worker for Vec<Chain<'_>> {
    fn push(&mut self, batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        self.iter_mut().try_for_each(|chain| chain.push(batch.clone(), sink))
    }

    fn finish(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        self.iter_mut().try_for_each(|chain| chain.finish(sink))
    }
}
