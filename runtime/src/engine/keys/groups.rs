//! The groups of a table, and the rows of each.

use super::{KeyTable, canonical_key};
use crate::columns::{Batch, Field};
use crate::engine::arrays::check_lists;
use crate::plan::{Error, Site};

/// Numbers groups in the order in which they were first seen, and remembers their keys. With no key there is always
/// one group.
pub struct Groups<'a> {
    fields: &'a [Field],
    keys: &'a [usize],
    table: KeyTable<'a>,
    /// The key of each group.
    seen: Vec<Batch>,
}

impl<'a> Groups<'a> {
    /// Groups rows of `fields` by the columns at `keys`.
    pub fn new(fields: &'a [Field], keys: &'a [usize]) -> Self {
        Self { fields, keys, table: KeyTable::grouping(fields, keys), seen: Vec::new() }
    }

    pub fn len(&self) -> usize {
        if self.keys.is_empty() { 1 } else { self.table.len() }
    }

    /// The group of each row.
    pub fn assign(&mut self, batch: &Batch) -> Vec<u32> {
        self.assign_by(batch, self.keys)
    }

    /// The same, for a batch whose keys are the columns at `keys`.
    pub fn assign_by(&mut self, batch: &Batch, keys: &[usize]) -> Vec<u32> {
        if keys.is_empty() {
            return vec![0; batch.rows];
        }
        let (groups, new) = self.table.insert_and_pick(batch, keys);
        if let Some(new) = new {
            self.seen.push(new.compacted());
        }
        groups
    }

    /// Takes in the groups of `later`, and gives the number that each of them has here.
    pub fn merge(&mut self, later: Self) -> Vec<u32> {
        if self.keys.is_empty() {
            return vec![0];
        }
        let keys: Vec<_> = (0..self.keys.len()).collect();
        let mut groups = Vec::with_capacity(later.len());
        for batch in &later.seen {
            groups.extend(self.assign_by(batch, &keys));
        }
        groups
    }

    pub fn key_fields(&self) -> Vec<Field> {
        self.keys.iter().map(|&key| self.fields[key].clone()).collect()
    }

    /// Refuses keys that do not fit in one batch, for the step at `site`.
    pub fn check(&self, site: &'static Site) -> Result<(), Error> {
        check_lists(site, &self.seen)
    }

    /// The key of each group.
    pub fn keys(&self) -> Batch {
        let mut batch = match self.seen.as_slice() {
            [only] => only.clone(),
            several => Batch::concat(&self.key_fields(), several),
        };
        batch.rows = self.len();
        let mut index = 0;
        while index < self.keys.len() {
            canonical_key(&mut batch.columns[index], &self.fields[self.keys[index]].ty);
            index += 1;
        }
        batch
    }
}

/// Rows put in order of their group, and within it in their own.
pub struct Members {
    pub rows: Vec<u32>,
    /// Where each group starts among `rows`, and then where the last ends.
    pub bounds: Vec<usize>,
}

impl Members {
    /// `groups` has the group of each row. A row whose group is not below `count` is left out.
    pub fn new(groups: &[u32], count: usize) -> Self {
        Self::among(groups, 0, count)
    }

    /// The same, for the `count` groups from `first` on.
    pub fn among(groups: &[u32], first: usize, count: usize) -> Self {
        let mut bounds = vec![0; count + 1];
        let (ends, mut row) = (&mut bounds[1..], 0);
        while row < groups.len() {
            let group = (groups[row] as usize).wrapping_sub(first);
            if group < count {
                ends[group] += 1;
            }
            row += 1;
        }
        let mut total = 0;
        for bound in &mut bounds {
            total += std::mem::replace(bound, total);
        }
        // Each entry after the first is now the start of the group before it, and ends up as its end.
        let mut rows = vec![0; total];
        let (places, next, mut row) = (rows.as_mut_slice(), &mut bounds[1..], 0);
        while row < groups.len() {
            let group = (groups[row] as usize).wrapping_sub(first);
            if group < count {
                places[next[group]] = row as u32;
                next[group] += 1;
            }
            row += 1;
        }
        Self { rows, bounds }
    }
}
