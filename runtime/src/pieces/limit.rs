//! Keeps the first rows of each key: of each chunk before the exchange, and then of what is left.

use super::cut::{Cutter, Open, columns};
use super::exchange::{Early, Gathered, Gathers};
use super::layout::Layout;
use super::{Intake, Room, SERIAL, position};
use crate::columns::{Batch, Name};
use crate::engine;
use crate::plan::{Error, Plan, SortKey, Step};

struct Firsts {
    input: Plan,
    limit: Plan,
}

impl Firsts {
    /// Unless the rows of each key `come_in_order`, they are sorted first.
    fn new(node: &Plan, come_in_order: bool) -> Self {
        let input = position::step_with(node).inputs[0].clone();
        let sort = Step::Sort(vec![SortKey { column: position::NAME.into(), descending: false }]);
        let ordered = if come_in_order { input.clone() } else { input.then(sort, node.site) };
        Self { input, limit: node.with_inputs(vec![ordered]) }
    }
}

struct Kept<'a> {
    step: &'a Firsts,
    chunk: usize,
    batches: Vec<Batch>,
    /// The bytes of the rows that passed the limit, and of those that came after them.
    passed: usize,
    fresh: usize,
}

impl Gathers for Firsts {
    fn start(&self, room: Room) -> Result<Box<dyn Gathered + '_>, Error> {
        Ok(Box::new(Kept { step: self, chunk: room.chunk, batches: Vec::new(), passed: 0, fresh: 0 }))
    }
}

impl Kept<'_> {
    fn thin(&mut self) -> Result<(), Error> {
        if self.fresh > 0 {
            let rows = (self.step.input.id(), std::mem::take(&mut self.batches));
            self.batches = engine::run(&self.step.limit, &[rows], SERIAL)?;
            (self.passed, self.fresh) = (self.batches.iter().map(Batch::bytes).sum(), 0);
        }
        Ok(())
    }
}

impl Gathered for Kept<'_> {
    fn add(&mut self, _: usize, batch: Batch) -> Result<(), Error> {
        self.fresh += batch.bytes();
        self.batches.push(batch.compacted());
        if self.fresh > self.passed.max(self.chunk) { self.thin() } else { Ok(()) }
    }

    fn bytes(&self) -> usize {
        self.passed
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<Batch>, Error> {
        self.thin().map(|()| self.batches)
    }
}

impl Cutter {
    pub fn limit(
        &mut self,
        node: &Plan,
        input: Open,
        keys: &[Name],
        rows: usize,
        layout: Layout,
    ) -> Result<Open, Error> {
        let early = Early(Firsts::new(node, input.is_sorted));
        let input = input.then(early);
        if !keys.is_empty() {
            return self.exchanged(node.site, vec![(input, columns(node, keys))], Firsts::new(node, true), layout);
        }
        // The rows that are kept may not fit in memory, so they are only counted.
        let (arrived, mut wanted) = (input.layout.clone(), rows);
        Ok(self.open(node.site, Intake::Ordered, vec![input], layout)?.each(move |batch| {
            let rows = batch.rows.min(wanted);
            wanted -= rows;
            arrived.unpacked(&batch.slice(0, rows), 0)
        }))
    }
}
