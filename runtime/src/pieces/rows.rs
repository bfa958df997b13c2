//! The tasks that take each batch by itself.

use super::cut::Open;
use super::layout::Layout;
use super::{Room, SERIAL, Task, Worker, position};
use crate::columns::Batch;
use crate::columns::keys::KeyEncoder;
use crate::engine::{self, Sink};
use crate::plan::{Error, Plan, SortKey};

/// The most rows that one call of a step gives, where that is known beforehand.
const MOST_COPIES: usize = 1 << 16;

/// A task whose worker starts as a copy of it, and turns each batch into another.
struct Each<F>(F);

impl<F: FnMut(Batch) -> Batch + Clone + Send + Sync> Task for Each<F> {
    fn start(&self, _: Room) -> Result<Box<dyn Worker + '_>, Error> {
        Ok(Box::new(Self(self.0.clone())))
    }
}

impl<F: FnMut(Batch) -> Batch> Worker for Each<F> {
    fn push(&mut self, batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        sink(self.0(batch))
    }
}

struct RowWise {
    node: Plan,
    live: Vec<bool>,
    /// The most rows that it takes at once.
    rows: usize,
}

impl Task for RowWise {
    fn start(&self, _: Room) -> Result<Box<dyn Worker + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Worker for &RowWise {
    fn push(&mut self, batch: Batch, sink: Sink<'_>) -> Result<(), Error> {
        for start in (0..batch.rows).step_by(self.rows) {
            let rows = batch.slice(start, self.rows.min(batch.rows - start));
            engine::apply(&self.node, vec![vec![rows]], &self.live, SERIAL)?.into_iter().try_for_each(&mut *sink)?;
        }
        Ok(())
    }
}

impl Open {
    /// Each partition has a copy of `change` to itself.
    pub fn each(self, change: impl FnMut(Batch) -> Batch + Clone + Send + Sync + 'static) -> Self {
        self.then(Each(change))
    }

    /// A step that gives at most about `copies` rows for each that it takes.
    pub fn row_wise(self, node: &Plan, layout: Layout, copies: usize) -> Self {
        let (live, rows) = (layout.live(), (MOST_COPIES / copies.max(1)).max(1));
        Self { layout, ..self.then(RowWise { node: position::step_with(node), live, rows }) }
    }

    /// Tells apart the rows that a step has made of one.
    pub fn numbered(self) -> Self {
        let (mut last, mut copies) = (Vec::new(), 0_u32);
        self.each(move |batch| {
            position::rewritten(batch, |_, old, new| {
                copies = if old == last { copies + 1 } else { 0 };
                old.clone_into(&mut last);
                new.extend(old);
                new.extend(copies.to_be_bytes());
            })
        })
    }

    /// Puts the rows after those of every earlier `side`.
    pub fn tagged(self, side: usize) -> Self {
        self.each(move |batch| {
            position::rewritten(batch, |_, old, new| {
                new.push(side as u8);
                new.extend(old);
            })
        })
    }

    pub fn sorted(self, node: &Plan, keys: &[SortKey], layout: Layout) -> Self {
        let columns: Vec<_> = keys.iter().map(|key| node.position(&key.column) + 1).collect();
        let order = keys.iter().map(|key| (node.field(&key.column).ty.kind.storage(), key.descending));
        let encoder = std::sync::Arc::new(KeyEncoder::new(order));
        let sort = move |batch: Batch| {
            let keys = encoder.encode(&batch.project(&columns).columns);
            position::rewritten(batch, |row, old, new| {
                new.extend(keys.row(row).data());
                new.extend(old);
            })
        };
        Self { layout, is_sorted: false, ..self.each(sort) }
    }
}
