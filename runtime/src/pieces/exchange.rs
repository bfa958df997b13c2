//! Brings the rows of each key together, and hands a step some whole groups at a time.
//!
//! Rows travel by a hash of their key. The step tells keys apart itself, so two with one hash only share a group.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{BooleanArray, UInt32Array, new_null_array};
use arrow_schema::DataType;

use super::chain::Fork;
use super::cut::{Cutter, Open};
use super::layout::Layout;
use super::{Intake, Room, Task, Worker, position};
use crate::columns::Batch;
use crate::columns::keys::KeyEncoder;
use crate::engine::Sink;
use crate::plan::{Error, Site};

const HASH_BYTES: usize = size_of::<u32>();

/// A step that needs many rows.
pub trait Gathers: Send + Sync {
    fn start(&self, room: Room) -> Result<Box<dyn Gathered + '_>, Error>;
}

/// What it has made of the rows so far.
pub trait Gathered {
    /// Takes rows of its input `side`.
    fn add(&mut self, side: usize, batch: Batch) -> Result<(), Error>;

    /// About how much memory it holds.
    fn bytes(&self) -> usize;

    /// Gives up the rows of its result that no later row can change. Every group has all its rows of each input but the last.
    fn ready(&mut self) -> Result<Vec<Batch>, Error> {
        Ok(Vec::new())
    }

    fn finish(self: Box<Self>) -> Result<Vec<Batch>, Error>;
}

/// Does a step on a chunk of rows at a time, to have fewer rows to exchange.
pub struct Early<G>(pub G);

struct Chunks<'a> {
    step: &'a dyn Gathers,
    room: Room,
    gathered: Box<dyn Gathered + 'a>,
}

impl<'a> Chunks<'a> {
    fn new(step: &'a dyn Gathers, room: Room) -> Result<Self, Error> {
        Ok(Self { step, room, gathered: step.start(room)? })
    }

    fn is_full(&self) -> bool {
        self.gathered.bytes() >= self.room.chunk
    }
}

impl<G: Gathers> Task for Early<G> {
    fn start(&self, room: Room) -> Result<Box<dyn Worker + '_>, Error> {
        Ok(Box::new(Chunks::new(&self.0, room)?))
    }
}

impl Worker for Chunks<'_> {
    fn push(&mut self, batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        self.gathered.add(0, batch)?;
        if self.is_full() { self.finish(sink) } else { Ok(()) }
    }

    fn finish(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        std::mem::replace(&mut self.gathered, self.step.start(self.room)?).finish()?.into_iter().try_for_each(sink)
    }
}

/// Does a step on whole groups, after the exchange.
struct Late<G> {
    step: G,
    site: &'static Site,
    sides: Vec<Layout>,
    is_keyed: bool,
}

struct Groups<'a, G> {
    task: &'a Late<G>,
    chunks: Chunks<'a>,
    /// The hash of the last row.
    last: u32,
    /// Whether that row is of the last input, so that its group has all its rows of the others.
    is_at_last_side: bool,
}

impl<G: Gathers> Task for Late<G> {
    fn start(&self, room: Room) -> Result<Box<dyn Worker + '_>, Error> {
        Ok(Box::new(Groups { task: self, chunks: Chunks::new(&self.step, room)?, last: 0, is_at_last_side: false }))
    }
}

impl<G> Groups<'_, G> {
    /// Undoes what [`Late::new`] did to the rows.
    fn add(&mut self, batch: &Batch) -> Result<(), Error> {
        let Late { site, sides, is_keyed, .. } = self.task;
        let (tag, mut first) = (if *is_keyed { HASH_BYTES } else { 0 }, 0);
        let last_side = batch.rows.checked_sub(1).map(|row| usize::from(position::of(batch).value(row)[tag]));
        self.is_at_last_side = sides.len() == 1 || last_side == Some(sides.len() - 1);
        for (side, layout) in sides.iter().enumerate() {
            let width = layout.types().len() - 1;
            let mut rows = batch.project(&[0].into_iter().chain(first + 1..=first + width).collect::<Vec<_>>());
            first += width;
            if sides.len() > 1 {
                let is_own = position::of(&rows).bytes_iter().map(|position| Some(usize::from(position[tag]) == side));
                rows = rows.filter(&is_own.collect::<BooleanArray>());
            }
            let prefix = tag + usize::from(sides.len() > 1);
            if rows.rows > 0 {
                let rows = position::rewritten(rows, |_, old, new| new.extend(&old[prefix..]));
                self.chunks.gathered.add(side, layout.unpacked(&rows, 0))?;
            }
        }
        if self.chunks.gathered.bytes() <= self.chunks.room.group {
            return Ok(());
        }
        let (rows, most) =
            (if *is_keyed { "the rows of one group" } else { "all its rows" }, self.chunks.room.group >> 20);
        let problem = format!("this step holds {rows} in memory, and they take over {most} MiB; give it more memory");
        Err(Error::table(Some(site), problem))
    }
}

impl<G> Worker for Groups<'_, G> {
    fn push(&mut self, mut batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        if self.task.is_keyed {
            let hashes = batch.columns[batch.columns.len() - 1].as_primitive::<UInt32Type>().values().clone();
            let rest = hashes.partition_point(|&hash| hash == self.last);
            if self.chunks.is_full() && rest < batch.rows {
                self.add(&batch.slice(0, rest))?;
                self.chunks.finish(sink)?;
                batch = batch.slice(rest, batch.rows - rest);
            }
            self.last = hashes[hashes.len() - 1];
        }
        // Only a group of more than a chunk comes this far.
        if self.is_at_last_side && self.chunks.gathered.bytes() >= 2 * self.chunks.room.chunk {
            self.chunks.gathered.ready()?.into_iter().try_for_each(sink)?;
        }
        self.add(&batch)
    }

    fn finish(&mut self, sink: Sink<'_>) -> Result<(), Error> {
        self.chunks.finish(sink)
    }
}

/// Puts the hash of the columns `keys` before each position, and in a last column.
fn hashed(open: Open, keys: Vec<usize>) -> Open {
    let encoder = Arc::new(KeyEncoder::new(keys.iter().map(|&key| (open.layout.0[key].clone(), false))));
    let layout = Layout([&open.layout.0[..], &[DataType::UInt32]].concat());
    let hasher = crc32fast::Hasher::new();
    let open = open.each(move |batch| {
        let hash = |key: &[u8]| {
            let mut hasher = hasher.clone();
            hasher.update(key);
            hasher.finalize()
        };
        let hashes: Vec<_> = encoder.encode(&batch.project(&keys).columns).iter().map(|key| hash(key.data())).collect();
        let mut batch = position::rewritten(batch, |row, old, new| {
            new.extend(hashes[row].to_be_bytes());
            new.extend(old);
        });
        batch.columns.push(Arc::new(UInt32Array::from(hashes)));
        batch
    });
    Open { layout, is_sorted: false, ..open }
}

/// Gives the rows of `side` the columns of the other `sides` too, as nulls.
fn padded(open: Open, sides: &[Layout], side: usize) -> Open {
    let columns = |sides: &[Layout]| sides.iter().flat_map(|layout| layout.0[1..].to_vec()).collect::<Vec<_>>();
    let (before, after, end) = (columns(&sides[..side]), columns(&sides[side + 1..]), sides[side].0.len());
    let mut layout = open.layout.clone();
    layout.0.splice(end..end, after.clone());
    layout.0.splice(1..1, before.clone());
    let open = open.each(move |mut batch| {
        batch.columns.splice(end..end, after.iter().map(|ty| new_null_array(ty, batch.rows)));
        batch.columns.splice(1..1, before.iter().map(|ty| new_null_array(ty, batch.rows)));
        batch
    });
    Open { layout, ..open }
}

/// The rows of one input of a step, and their columns that are its keys.
pub type Side = (Open, Vec<usize>);

impl<G: Gathers + 'static> Late<G> {
    /// Also gives the `inputs` as they are sent, all with the same columns.
    fn new(site: &'static Site, inputs: Vec<Side>, step: G) -> (Self, Vec<Open>) {
        let sides: Vec<_> = inputs.iter().map(|(open, _)| open.layout.clone()).collect();
        let is_keyed = inputs.iter().any(|(_, keys)| !keys.is_empty());
        let sent = inputs.into_iter().enumerate().map(|(side, (open, keys))| {
            let open = if sides.len() > 1 { open.tagged(side) } else { open };
            padded(if is_keyed { hashed(open, keys) } else { open }, &sides, side)
        });
        let sent = sent.collect();
        (Self { step, site, sides, is_keyed }, sent)
    }

    fn after(self, cutter: &mut Cutter, sent: Vec<Open>, layout: Layout) -> Result<Open, Error> {
        let intake = if self.is_keyed { Intake::Grouped } else { Intake::Ordered };
        Ok(cutter.open(self.site, intake, sent, layout)?.then(self))
    }
}

impl Cutter {
    /// The result of `step`, which sees together the rows of all `inputs` that have the same keys, an input at a time.
    pub fn exchanged(
        &mut self,
        site: &'static Site,
        inputs: Vec<Side>,
        step: impl Gathers + 'static,
        layout: Layout,
    ) -> Result<Open, Error> {
        let (late, sent) = Late::new(site, inputs, step);
        late.after(self, sent, layout)
    }

    /// The same, where the inputs are `branches` of `trunk`, which is computed once.
    pub fn forked(
        &mut self,
        site: &'static Site,
        trunk: Open,
        branches: [Side; 2],
        step: impl Gathers + 'static,
        layout: Layout,
    ) -> Result<Open, Error> {
        let (late, sent) = Late::new(site, branches.into(), step);
        let both = sent[0].layout.clone();
        let fork = Fork(sent.into_iter().map(|branch| branch.tasks).collect());
        late.after(self, vec![Open { layout: both, is_sorted: false, ..trunk.then(fork) }], layout)
    }
}
