//! Keeps the first rows of each key.

use super::arrays::positions;
use super::flow::{Flow, State, check_size};
use super::keys::{KeyTable, canonical_key};
use crate::columns::{Batch, Name};
use crate::plan::{Error, Plan};

pub fn batches(plan: &Plan, keys: &[Name], limit: usize, input: &Flow<'_>) -> Result<Vec<Batch>, Error> {
    let keys = &positions(plan, keys);
    let start = || {
        let table = KeyTable::grouping(&plan.fields, keys);
        Limit { plan, keys, limit, table, counts: Vec::new(), kept: Vec::new(), rows: 0 }
    };
    Ok(input.drain(&start)?.kept)
}

struct Limit<'a> {
    plan: &'a Plan,
    keys: &'a [usize],
    limit: usize,
    table: KeyTable<'a>,
    /// How many rows of each key are kept.
    counts: Vec<u32>,
    kept: Vec<Batch>,
    /// How many rows are kept in all.
    rows: usize,
}

impl State for Limit<'_> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        if self.keys.is_empty() && self.rows == self.limit {
            return Ok(());
        }
        check_size(self.plan, self.rows.max(self.table.len()) + batch.rows)?;
        let groups = self.table.insert(&batch, self.keys);
        self.counts.resize(self.table.len(), 0);
        let mut keep = Vec::new();
        for (row, &group) in groups.iter().enumerate() {
            let count = &mut self.counts[group as usize];
            if (*count as usize) < self.limit {
                *count += 1;
                keep.push(row as u32);
            }
        }
        if !keep.is_empty() {
            let mut kept = if keep.len() == batch.rows { batch } else { batch.take(&keep.into()).compacted() };
            for &key in self.keys {
                canonical_key(&mut kept.columns[key], &self.plan.fields[key].ty);
            }
            self.rows += kept.rows;
            self.kept.push(kept);
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        later.kept.into_iter().try_for_each(|batch| self.push(batch))
    }
}
