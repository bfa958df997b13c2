//! Batches, and the row-wise steps that they have yet to pass through.

use std::ops::Range;
use std::sync::Arc;

use super::arrays::{concat, row_count};
use super::live::Live;
use super::read::{self, Feed, Piece, Pieces};
use super::{Finish, Settings, threads};
use crate::columns::Batch;
use crate::plan::{Cut, Error, Plan};

/// A row-wise step. It is never given a batch with no rows.
pub type Stage<'a> = Box<dyn Fn(Batch) -> Result<Output<'a>, Error> + Send + Sync + 'a>;

pub type Sink<'a> = &'a mut dyn FnMut(Batch) -> Result<(), Error>;

pub enum Output<'a> {
    One(Batch),
    /// Made one at a time, since together they may not fit in memory.
    Many(Box<dyn Iterator<Item = Result<Batch, Error>> + 'a>),
}

/// What a step remembers of one partition.
pub trait State: Send + Sized {
    fn push(&mut self, batch: Batch) -> Result<(), Error>;

    /// Takes in the state of the rows that come after its own.
    fn merge(&mut self, later: Self) -> Result<(), Error>;
}

impl State for Vec<Batch> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        Self::push(self, batch);
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        self.extend(later);
        Ok(())
    }
}

pub struct Flow<'a> {
    source: Vec<Batch>,
    /// Takes the place of `source`.
    feed: Option<Arc<Feed<'a>>>,
    /// Each with the live columns of its result.
    stages: Vec<(Stage<'a>, Live<'a>)>,
    /// Whether a stage may give more rows than it takes.
    grows: bool,
    settings: Settings,
}

impl<'a> Flow<'a> {
    pub fn new(source: Vec<Batch>, settings: Settings) -> Self {
        Self { source, feed: None, stages: Vec::new(), grows: false, settings }
    }

    pub fn fed(feed: Feed<'a>, settings: Settings) -> Self {
        Self { feed: Some(Arc::new(feed)), ..Self::new(Vec::new(), settings) }
    }

    pub fn feed(&self) -> Option<&Feed<'a>> {
        self.feed.as_deref()
    }

    /// These rows, then those of `later`.
    pub fn chain(self, later: Self) -> Result<Self, Error> {
        let settings = self.settings;
        if self.feed.is_none() && later.feed.is_none() {
            return Ok(Self::new([self.collect()?, later.collect()?].concat(), settings));
        }
        Ok(Self::fed(Feed::Flows(vec![Arc::new(self), Arc::new(later)]), settings))
    }

    /// The same rows with no stage left to pass, so that `readers` can share them.
    pub fn for_readers(self, readers: usize) -> Result<Self, Error> {
        let settings = self.settings;
        match self.feed() {
            Some(feed) if feed.serves(readers)? => Ok(Self::fed(Feed::Flows(vec![Arc::new(self)]), settings)),
            _ => Ok(Self::new(self.collect()?, settings)),
        }
    }

    /// The rows in pieces that threads can pour side by side, each through every stage.
    pub fn pieces(&self, cut: Cut) -> Pieces<'_> {
        let Some(feed) = self.feed() else {
            let rows = row_count(&self.source);
            let ranges = threads::shares(rows, rows.div_ceil(threads::LARGE)).into_iter();
            return Box::new(ranges.map(|range| Box::new(|sink: Sink<'_>| self.pour(range, sink)) as Piece<'_>));
        };
        Box::new(
            feed.pieces(cut)
                .map(|piece| Box::new(|sink: Sink<'_>| piece(&mut |batch| self.pass(batch, sink))) as Piece<'_>),
        )
    }

    pub fn then(mut self, stage: Stage<'a>) -> Self {
        self.stages.push((stage, Live(&[])));
        self
    }

    /// The same, for a stage that may give more rows than it takes.
    pub fn then_many(self, stage: Stage<'a>) -> Self {
        Self { grows: true, ..self.then(stage) }
    }

    /// How many rows go into the first stage, if they are in memory.
    pub fn source_rows(&self) -> Option<usize> {
        if self.feed.is_none() { Some(row_count(&self.source)) } else { None }
    }

    /// No more rows than this come out of the last stage.
    pub fn most_rows(&self) -> usize {
        if self.grows { usize::MAX } else { self.source_rows().unwrap_or(usize::MAX) }
    }

    /// Passes the stages so far, and keeps their result as the source.
    pub fn hold(&mut self) -> Result<&[Batch], Error> {
        self.source = self.take().collect()?;
        Ok(&self.source)
    }

    /// Passes every stage, only to learn whether one fails.
    pub fn exhaust(self) -> Result<(), Error> {
        self.finished(Some(&|_| Ok(Batch { columns: Vec::new(), rows: 0 }))).map(drop)
    }

    /// Moves the flow out, for its last reader.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(Vec::new(), self.settings))
    }

    /// A copy for one of several readers, of what `for_readers` gave.
    pub fn share(&self) -> Self {
        debug_assert!(self.stages.is_empty());
        Self { feed: self.feed.clone(), ..Self::new(self.source.clone(), self.settings) }
    }

    /// From here on, carries only the `live` columns.
    pub fn shed(&mut self, live: Live<'a>) {
        if live.0.is_empty() {
            return;
        }
        match self.stages.last_mut() {
            Some((_, kept)) => *kept = live,
            None => self.source.iter_mut().for_each(|batch| live.shed(batch)),
        }
    }

    pub fn collect(self) -> Result<Vec<Batch>, Error> {
        if self.stages.is_empty() && self.feed.is_none() { Ok(self.source) } else { self.drain(&Vec::new) }
    }

    pub fn finished(self, finish: Option<Finish<'a>>) -> Result<Vec<Batch>, Error> {
        match finish {
            Some(finish) => self.then(Box::new(move |batch| Ok(Output::One(finish(batch)?)))).collect(),
            None => self.collect(),
        }
    }

    /// The rows as one batch. They are those of `input`, which `reader` reads.
    pub fn whole(self, input: &Plan, reader: &Plan) -> Result<Batch, Error> {
        let batches = self.collect()?;
        check_size(reader, row_count(&batches))?;
        concat(reader.site, &input.fields, &batches)
    }

    /// Pours each partition into a state of its own, and merges them in order.
    pub fn drain<S: State>(&self, start: &(dyn Fn() -> S + Sync)) -> Result<S, Error> {
        // Only files are read lazily. Without them, a test need not link the channels that this takes.
        if cfg!(feature = "files") && self.feed.is_some() {
            return read::drain(self, start);
        }
        let rows = row_count(&self.source);
        let parts = match self.settings.partitions {
            Some(parts) => parts.min(rows),
            None if rows < threads::LARGE => 1,
            None => threads::cores(),
        };
        let fill = |range: Range<usize>| {
            let mut state = start();
            self.pour(range, &mut |batch| state.push(batch))?;
            Ok(state)
        };
        if parts <= 1 {
            return fill(0..rows);
        }
        let mut states = threads::map_for(rows, threads::shares(rows, parts), &fill).into_iter();
        let mut merged = states.next().expect("there are several parts")?;
        for state in states {
            merged.merge(state?)?;
        }
        Ok(merged)
    }

    fn pour(&self, range: Range<usize>, sink: Sink<'_>) -> Result<(), Error> {
        let (mut next, mut first) = (range.start, 0);
        for batch in &self.source {
            let end = range.end.min(first + batch.rows);
            while next < end {
                let rows = self.settings.batch_rows.min(end - next);
                self.pass(if rows == batch.rows { batch.clone() } else { batch.slice(next - first, rows) }, sink)?;
                next += rows;
            }
            first += batch.rows;
        }
        Ok(())
    }

    /// Takes one batch through every stage. A loop and not recursion, so that a flow may be of any length.
    fn pass(&self, batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        let stages = self.stages.as_slice();
        let mut unfinished = Vec::new();
        let mut next = Some((batch, 0));
        loop {
            match next.take() {
                Some((mut batch, done)) if batch.rows > 0 => {
                    if done > 0 {
                        stages[done - 1].1.shed(&mut batch);
                    }
                    if done == stages.len() {
                        sink(batch)?;
                        continue;
                    }
                    match stages[done].0(batch)? {
                        Output::One(batch) => next = Some((batch, done + 1)),
                        Output::Many(batches) => unfinished.push((batches, done + 1)),
                    }
                }
                _ => {
                    let Some((batches, done)) = unfinished.last_mut() else { return Ok(()) };
                    match batches.next() {
                        Some(batch) => next = Some((batch?, *done)),
                        None => drop(unfinished.pop()),
                    }
                }
            }
        }
    }
}

/// Rows, groups and their counts are numbered with 32 bits.
pub fn check_size(plan: &Plan, rows: usize) -> Result<(), Error> {
    if rows <= u32::MAX as usize {
        return Ok(());
    }
    Err(Error::step(plan.site, format!("the embedded engine takes at most {} rows in this step", u32::MAX)))
}
