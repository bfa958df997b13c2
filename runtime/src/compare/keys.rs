//! Rows of one table that have the same key.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::cells::{self, Slack};
use super::sieve::Sieve;
use super::{Table, fingerprint};
use crate::columns::Reader;

/// Up to this many rows, trying every pair is quicker than hashing.
const FEW_ROWS: usize = 12;

/// Some columns of a table, as keys: nulls are one key, and so are the NaNs and the two zeros.
pub struct Keys<'a> {
    columns: Vec<Reader<'a>>,
    rows: usize,
}

impl<'a> Keys<'a> {
    pub fn new(table: Table<'a>, positions: &[usize]) -> Self {
        Self { columns: positions.iter().map(|&position| table.reader(position)).collect(), rows: table.batch.rows }
    }

    fn same(&self, one: usize, other: usize) -> bool {
        self.columns.iter().all(|column| cells::equal(column, one, column, other, &Slack::None))
    }

    /// The row at which each run of one key ends.
    pub fn run_ends(&self) -> Vec<usize> {
        (1..=self.rows).filter(|&end| end == self.rows || !self.same(end - 1, end)).collect()
    }

    /// Each row whose key an earlier row has, after the first row with that key; in the order of those.
    pub fn repeats(&self) -> Vec<(usize, usize)> {
        let mut repeats = Vec::new();
        if self.rows <= FEW_ROWS {
            for row in 1..self.rows {
                repeats.extend((0..row).find(|&earlier| self.same(earlier, row)).map(|first| (first, row)));
            }
        } else {
            self.find_repeats(&mut repeats);
        }
        repeats.sort_unstable();
        repeats
    }

    fn hash(&self, row: usize) -> u64 {
        self.columns.iter().fold(0, |state, column| fingerprint::hash(state, column, row, &Slack::None))
    }

    /// Sieves stay in the cache where a table of every row would not, and leave few rows for the table.
    fn find_repeats(&self, repeats: &mut Vec<(usize, usize)>) {
        let (mut once, mut twice) = (Sieve::new(self.rows), Sieve::new(self.rows / 8));
        for row in 0..self.rows {
            let hash = self.hash(row);
            if once.insert(hash) {
                twice.insert(hash);
            }
        }
        let mut seen = HashTable::new();
        for row in 0..self.rows {
            let hash = self.hash(row);
            if twice.may_have(hash) {
                let is_same = |&(other, earlier): &(u64, usize)| other == hash && self.same(earlier, row);
                match seen.entry(hash, is_same, |entry| entry.0) {
                    Entry::Occupied(entry) => repeats.push((entry.get().1, row)),
                    Entry::Vacant(entry) => drop(entry.insert((hash, row))),
                }
            }
        }
    }
}
