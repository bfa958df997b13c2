//! Runs that read a [`Source`], and so hold only a few batches of it at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::flow::{Flow, Sink, State};
use super::live::{Live, placeholder};
use super::threads;
use crate::columns::{Batch, Unfit};
use crate::plan::{Cut, Error, Part, Plan, Source, Step};

/// A flow with several readers is read again for each, up to this many reads of sources. Past that it is held in
/// memory, since each level of sharing would double the reads.
const MOST_READS: usize = 8;

/// Where the rows of a flow come from, if they are not in memory.
pub enum Feed<'a> {
    Source {
        source: &'a dyn Source,
        wanted: Vec<usize>,
        width: usize,
    },
    /// The rows of each in turn.
    Flows(Vec<Arc<Flow<'a>>>),
}

/// Pours some consecutive rows into a sink.
pub type Piece<'a> = Box<dyn FnOnce(Sink<'_>) -> Result<(), Error> + Send + 'a>;
pub type Pieces<'a> = Box<dyn Iterator<Item = Piece<'a>> + Send + 'a>;

fn unreadable(unfit: Unfit) -> Error {
    Error::table(None, unfit.0)
}

/// The source of each step of `plan` that reads one.
pub fn sources(plan: &Plan) -> impl Iterator<Item = &Arc<dyn Source>> {
    plan.nodes().into_iter().filter_map(|node| match &node.step {
        Step::Read { source, .. } => Some(source),
        _ => None,
    })
}

/// Readies `plans` to be run one after another: a source that two of their steps read must repeat.
pub fn keep_shared<'a>(plans: impl IntoIterator<Item = &'a Plan>) -> Result<(), Error> {
    let mut seen: Vec<&Arc<dyn Source>> = Vec::new();
    for source in plans.into_iter().flat_map(sources) {
        if seen.iter().any(|other| Arc::ptr_eq(other, source)) {
            source.keep().map_err(unreadable)?;
        }
        seen.push(source);
    }
    Ok(())
}

impl<'a> Feed<'a> {
    pub fn of(source: &'a dyn Source, width: usize, live: Live<'_>) -> Self {
        Self::Source { source, wanted: (0..width).filter(|&column| live.has(column)).collect(), width }
    }

    fn reads(&self) -> usize {
        match self {
            Self::Source { .. } => 1,
            Self::Flows(flows) => flows.iter().filter_map(|flow| flow.feed()).map(Self::reads).sum(),
        }
    }

    /// Whether each of `readers` may read it anew. If so, its sources now repeat.
    pub fn serves(&self, readers: usize) -> Result<bool, Error> {
        if self.reads() * readers > MOST_READS {
            return Ok(false);
        }
        self.keep().map(|()| true)
    }

    fn keep(&self) -> Result<(), Error> {
        match self {
            Self::Source { source, .. } => source.keep().map_err(unreadable),
            Self::Flows(flows) => flows.iter().filter_map(|flow| flow.feed()).try_for_each(Self::keep),
        }
    }

    pub fn pieces(&self, cut: Cut) -> Pieces<'_> {
        match self {
            Self::Flows(flows) => Box::new(flows.iter().flat_map(move |flow| flow.pieces(cut))),
            Self::Source { source, wanted, width } => Box::new(source.parts(wanted, cut).map(|part| {
                Box::new(|sink: Sink<'_>| pour(part.map_err(unreadable)?, wanted, *width, sink)) as Piece<'_>
            })),
        }
    }
}

fn pour(part: Part, wanted: &[usize], width: usize, sink: Sink<'_>) -> Result<(), Error> {
    for batch in part {
        let Batch { columns: read, rows } = batch.map_err(unreadable)?;
        let mut columns = vec![placeholder(rows); width];
        wanted.iter().zip(read).for_each(|(&place, column)| columns[place] = column);
        sink(Batch { columns, rows })?;
    }
    Ok(())
}

/// Ends a piece whose rows nobody waits for. Nobody sees it either.
fn abandoned() -> Error {
    Error::table(None, "the run has stopped")
}

/// Pours each piece of `flow` into a state of its own, and merges them in order as they come.
pub fn drain<S: State>(flow: &Flow<'_>, start: &(dyn Fn() -> S + Sync)) -> Result<S, Error> {
    let has_failed = AtomicBool::new(false);
    let fill = |piece: Piece<'_>, send: &dyn Fn(Result<S, Error>) -> bool| {
        let mut state = start();
        let filled = piece(&mut |batch| if has_failed.load(Relaxed) { Err(abandoned()) } else { state.push(batch) });
        send(filled.map(|()| state));
    };
    let mut merged: Option<S> = None;
    threads::in_order(flow.pieces(Cut::Long), &fill, &mut |state| {
        let taken = state.and_then(|state| match &mut merged {
            Some(merged) => merged.merge(state),
            None => {
                merged = Some(state);
                Ok(())
            }
        });
        taken.inspect_err(|_| has_failed.store(true, Relaxed))
    })?;
    Ok(merged.unwrap_or_else(start))
}

/// Hands the batches of `flow` to `sink`, in order and on the calling thread.
#[cfg(feature = "files")]
pub fn stream(flow: &Flow<'_>, sink: Sink<'_>) -> Result<(), Error> {
    let forward = |piece: Piece<'_>, send: &dyn Fn(Result<Batch, Error>) -> bool| {
        if let Err(error) = piece(&mut |batch| if send(Ok(batch)) { Ok(()) } else { Err(abandoned()) }) {
            send(Err(error));
        }
    };
    threads::in_order(flow.pieces(Cut::Short), &forward, &mut |batch| sink(batch?))
}
