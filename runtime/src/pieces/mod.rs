//! Cuts a plan into pieces that work on a few batches at a time. Between two pieces, another engine shuffles, sorts or
//! joins the rows, and so decides where they are and when they go to disk.
//!
//! Within a piece the steps are the embedded engine's own. The first column of every batch is the row's [`position`].

mod aggregate;
mod chain;
mod cut;
mod exchange;
mod join;
mod layout;
mod limit;
mod over;
mod position;
mod recast;
mod rows;
mod shares;
mod totals;
mod whole;

use arrow_schema::DataType;

use self::chain::Chain;
pub use self::join::Condition;
use self::layout::Layout;
pub use self::shares::Shares;
use crate::columns::Batch;
use crate::engine::{Settings, Sink};
use crate::plan::{Error, Plan};

pub struct Pieces {
    /// Each stands after those that feed it. The last gives the result, in order.
    pub list: Vec<Piece>,
    result: Layout,
}

/// Which columns the pieces carry.
#[derive(Clone, Copy, PartialEq)]
pub enum Columns {
    /// Those that the user sees of the result, and those that they come from.
    Shown,
    /// The same, for the result's hidden columns too.
    Result,
    /// Every column of every step, so that a failure can show its whole row.
    All,
}

pub struct Piece {
    /// The pieces whose rows it takes. They have the same columns, unless they are joined.
    pub inputs: Vec<usize>,
    pub intake: Intake,
    /// Those of the columns that it gives.
    pub types: Vec<DataType>,
    /// Whether each partition gives its rows sorted by their first column.
    pub is_sorted: bool,
    tasks: Vec<Box<dyn Task>>,
}

/// What the rows of a piece's inputs go through on their way to it.
pub enum Intake {
    /// It has no inputs, and reads a table.
    Shares(Shares),
    /// Nothing: they stay in their partitions.
    AsTheyAre,
    /// Rows with the same last column go to the same partition, which is sorted by the first column.
    Grouped,
    /// They go to one partition, which is sorted by the first column.
    Ordered,
    /// The two are joined on their last columns, whose nulls match nothing. The pairs of one row of the first follow
    /// each other, and the second's rows of one key may be held in memory.
    Joined(Lone, Option<Condition>),
}

/// Which rows of a join are given even if they have no partner.
#[derive(Clone, Copy)]
pub enum Lone {
    None,
    OfFirst,
    OfBoth,
}

/// How many bytes of rows a task may hold.
#[derive(Clone, Copy)]
pub struct Room {
    /// It hands on what it has gathered once that is this much.
    pub chunk: usize,
    /// It fails if one group is more than this.
    pub group: usize,
}

/// One thing that a piece does to its rows.
trait Task: Send + Sync {
    fn start(&self, room: Room) -> Result<Box<dyn Worker + '_>, Error>;
}

/// A task at work on one partition.
trait Worker {
    /// The batch has rows.
    fn push(&mut self, batch: Batch, sink: Sink<'_>) -> Result<(), Error>;

    fn finish(&mut self, _: Sink<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// The other engine has a thread for each partition already.
const SERIAL: Settings = Settings { batch_rows: 8192, partitions: Some(1) };

impl Pieces {
    /// `settings` are for the plan's externs.
    pub fn new(plan: &Plan, columns: Columns, settings: Settings) -> Result<Self, Error> {
        cut::pieces(plan, columns, settings)
    }

    /// About how many bytes the tables that they read are stored in.
    pub fn bytes(&self) -> u64 {
        self.tables().map(Shares::bytes).sum()
    }

    /// About how many bytes a row takes that has the columns of all tables. It reads a batch of each that is no pipe.
    pub fn row_bytes(&self) -> usize {
        self.tables().map(Shares::row_bytes).sum()
    }

    fn tables(&self) -> impl Iterator<Item = &Shares> {
        self.list.iter().filter_map(|piece| if let Intake::Shares(table) = &piece.intake { Some(table) } else { None })
    }

    /// A batch of the last piece, with the columns of the plan. Those that were not asked for hold nothing.
    pub fn result(&self, batch: &Batch) -> Batch {
        position::without(self.result.unpacked(batch, 0))
    }
}

impl Piece {
    /// Works on one partition.
    pub fn run(
        &self,
        input: &mut dyn Iterator<Item = Result<Batch, Error>>,
        room: Room,
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        let mut chain = Chain::new(&self.tasks, room)?;
        for batch in input {
            chain.push(batch?, sink)?;
        }
        chain.finish(sink)
    }
}
