//! What passes between the steps of a stream, and what a step that depends on event time must do.

use std::sync::Arc;

use super::codec::Durable;
use super::time::{END, Time};
use crate::columns::{Batch, Field, Name};
use crate::plan::{Error, Hint, Plan};

/// Which row of a `send` caused something.
pub type Tick = u32;

/// Rows, and the moves of the watermark among them. Ticks make a batch mean the same as its rows sent one by one.
#[derive(Clone)]
pub struct Chunk {
    pub batch: Batch,
    /// One for each row, ascending.
    pub ticks: Vec<Tick>,
    /// Each takes effect after the rows of its tick. Both parts ascend.
    pub marks: Vec<(Tick, Time)>,
}

impl Chunk {
    pub fn empty(fields: &[Field]) -> Self {
        Self { batch: Batch::empty(fields), ticks: Vec::new(), marks: Vec::new() }
    }

    /// All of a table: its rows, and then its end.
    pub fn table(batch: Batch) -> Self {
        Self { ticks: vec![0; batch.rows], batch, marks: vec![(0, END)] }
    }

    /// Puts the rows in the order of their ticks, and otherwise leaves them as they are.
    pub fn sorted(mut self) -> Self {
        if !self.ticks.is_sorted() {
            let mut order: Vec<_> = (0..self.ticks.len() as u32).collect();
            order.sort_by_key(|&row| self.ticks[row as usize]);
            self.ticks.sort_unstable();
            self.batch = self.batch.take(&order.into());
        }
        self
    }
}

pub enum Event {
    Row(usize),
    Mark(Time),
}

/// What happens in `inputs`, in order, each with its tick and its input.
pub fn events<'a, const N: usize>(inputs: [&'a Chunk; N]) -> impl Iterator<Item = (Tick, usize, Event)> + 'a {
    let (mut rows, mut marks) = ([0; N], [0; N]);
    std::iter::from_fn(move || {
        let row = (0..N).filter_map(|side| Some((*inputs[side].ticks.get(rows[side])?, side))).min();
        let mark = (0..N).filter_map(|side| Some((inputs[side].marks.get(marks[side])?.0, side))).min();
        if let Some((tick, side)) = row.filter(|row| mark.is_none_or(|mark| row.0 <= mark.0)) {
            rows[side] += 1;
            return Some((tick, side, Event::Row(rows[side] - 1)));
        }
        let (tick, side) = mark?;
        marks[side] += 1;
        Some((tick, side, Event::Mark(inputs[side].marks[marks[side] - 1].1)))
    })
}

/// Moves the watermark `current` to `time` if that is later, and notes the move in `marks`.
pub fn advance(current: &mut Time, marks: &mut Vec<(Tick, Time)>, tick: Tick, time: Time) {
    if time > *current {
        *current = time;
        marks.push((tick, time));
    }
}

/// The state of a step.
pub trait Operator: Durable {
    /// Takes a chunk of each input, and gives what comes of them.
    fn push(&mut self, inputs: &[&Chunk]) -> Result<Chunk, Error>;

    /// What it is holding back, and until when, for the report of a failed check.
    fn status(&self) -> Option<String> {
        None
    }

    /// The partitions that it follows, if it is the watermark of a partitioned stream.
    #[cfg(feature = "files")]
    fn lanes(&mut self) -> Option<&mut super::lanes::Lanes> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Source,
    Watermark,
    Window,
    Distinct,
    Join,
}

/// What becomes of a row that comes too late.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Late {
    Fail,
    Drop,
    /// The step gives only these rows: the input's columns, then `reason: String`.
    Collect,
}

/// Where in a plan a step stands.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// Which of its inputs are no streams.
    pub is_table: &'a [bool],
    /// The columns of its result that later steps take their event time from.
    pub clocks: &'a [Name],
    /// Whether the streams have partitions.
    pub has_lanes: bool,
}

impl Surroundings<'_> {
    pub fn has_clock_besides(self, column: &str) -> bool {
        self.clocks.iter().any(|clock| &**clock != column)
    }
}

/// Which rows of a table a step must see together.
#[cfg(feature = "files")]
pub enum Reach<'a> {
    /// Each alone. It gives at most so many `copies` of it.
    Row { copies: usize },
    /// Those with the same keys.
    Group(&'a [Name]),
    /// Those of both inputs with the same keys.
    Partners(&'a crate::plan::Join),
}

/// A step that depends on event time.
pub trait Timed: Send + Sync {
    fn role(&self) -> Role;

    fn fields(&self, inputs: &[Plan]) -> Arc<[Field]> {
        inputs[0].fields.clone()
    }

    /// The columns that it looks at, of all its inputs.
    fn reads(&self) -> Vec<&Name>;

    /// The column of this input that it holds against the watermark.
    fn time_column(&self, _input: usize) -> Option<&Name> {
        None
    }

    #[cfg(feature = "files")]
    fn reach(&self) -> Reach<'_> {
        Reach::Row { copies: 1 }
    }

    /// Its settings, in words. They are part of a checkpoint's fingerprint.
    fn describe(&self) -> String;

    /// The times and durations at which it behaves differently, each with its column.
    fn hints(&self) -> Vec<(Name, Hint)> {
        Vec::new()
    }

    /// The pairs of columns that it compares.
    fn links(&self) -> Vec<(&Name, &Name)> {
        Vec::new()
    }

    /// The same step with another fate for late rows, if it can be trapped.
    fn with_late(&self, _: Late) -> Option<Arc<dyn Timed>> {
        None
    }

    /// `node` is this step.
    fn start<'a>(&'a self, node: &'a Plan, around: Surroundings<'_>) -> Box<dyn Operator + 'a>;

    /// The rows of `node` when all its inputs are tables.
    fn on_tables(&self, node: &Plan, tables: Vec<Batch>) -> Result<Vec<Batch>, Error> {
        let chunks: Vec<_> = tables.into_iter().map(Chunk::table).collect();
        let around = Surroundings { is_table: &[true; 2], clocks: &[], has_lanes: false };
        let result = self.start(node, around).push(&chunks.iter().collect::<Vec<_>>())?;
        Ok(if result.batch.rows == 0 { Vec::new() } else { vec![result.batch] })
    }
}
