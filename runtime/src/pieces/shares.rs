//! A table that is read a share at a time, by whoever is given that share.

use std::sync::Arc;

use super::layout::Layout;
use super::{SERIAL, position};
use crate::columns::{Batch, Unfit};
use crate::plan::{Error, Source};

/// The bits of a position that count the rows of one share.
const ROW_BITS: u32 = 48;

pub struct Shares {
    pub(super) table: Table,
    pub(super) layout: Layout,
}

pub(super) enum Table {
    Held(Arc<[Batch]>),
    Read(Arc<dyn Source>),
}

impl Shares {
    pub const MOST: usize = 1 << (u64::BITS - ROW_BITS);

    /// About how many bytes the table is stored in.
    pub(super) fn bytes(&self) -> u64 {
        match &self.table {
            Table::Held(batches) => batches.iter().map(|batch| batch.bytes() as u64).sum(),
            Table::Read(source) => source.bytes(),
        }
    }

    pub(super) fn row_bytes(&self) -> usize {
        if matches!(&self.table, Table::Read(source) if !source.repeats()) {
            return 0;
        }
        // The run will come to the same error.
        let first = self.rows(0, 1, SERIAL.batch_rows).next().and_then(Result::ok);
        first.map_or(0, |batch| batch.bytes() / batch.rows.max(1))
    }

    /// Share `index` of `count`. A table in memory comes in batches of `batch_rows`.
    pub fn rows(&self, index: usize, count: usize, batch_rows: usize) -> impl Iterator<Item = Result<Batch, Error>> {
        let wanted: Vec<_> =
            (1..self.layout.0.len()).filter(|&it| !self.layout.0[it].is_null()).map(|it| it - 1).collect();
        let batches: Box<dyn Iterator<Item = Result<Batch, Unfit>> + '_> = match &self.table {
            Table::Held(batches) => {
                let (total, mut first) = (batches.iter().map(|batch| batch.rows).sum::<usize>(), 0);
                let (from, to) = (total * index / count, total * (index + 1) / count);
                Box::new(batches.iter().flat_map(move |batch| {
                    let (start, end) = (from.saturating_sub(first), to.saturating_sub(first).min(batch.rows));
                    first += batch.rows;
                    let batch = batch.project(&wanted);
                    (start..end).step_by(batch_rows).map(move |row| Ok(batch.slice(row, batch_rows.min(end - row))))
                }))
            }
            Table::Read(source) => Box::new(
                (source.share(&wanted, index, count))
                    .flat_map(|part| part.unwrap_or_else(|unfit| Box::new(std::iter::once(Err(unfit))))),
            ),
        };
        let mut next = (index as u64) << ROW_BITS;
        batches.map(move |batch| {
            let batch = batch.map_err(|unfit| Error::table(None, unfit.0))?;
            Ok(self.layout.unpacked(&position::counted(batch, &mut next), 0))
        })
    }
}
