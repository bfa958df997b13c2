//! Numbers keys of any columns, by packing each key into words.

use super::dictionary::Dictionary;
use super::packing::Layout;
use super::{NONE, WordTable};
use crate::columns::{Batch, Field, Type};

/// Numbers keys from 0, in the order in which they were first seen.
pub struct KeyTable<'a> {
    layout: Layout<'a>,
    /// Made for the first batch.
    words: Option<WordTable>,
    long_cells: Option<Box<Dictionary>>,
}

/// The keys of a batch of up to this many rows get a table that need not grow. Any other table starts small, and takes
/// the layout that suits its keys as it grows.
const FEW_ROWS: usize = 64;

impl<'a> KeyTable<'a> {
    /// Without `null_keys`, a row with a null gets the number of some other key, for the caller to set aside.
    pub fn new(types: Vec<&'a Type>, null_keys: bool) -> Self {
        Self { layout: Layout::new(types, null_keys), words: None, long_cells: None }
    }

    /// For the columns of `fields` at `keys`, with nulls as keys.
    pub fn grouping(fields: &'a [Field], keys: &[usize]) -> Self {
        let (mut types, mut nullable) = (Vec::with_capacity(keys.len()), false);
        for &key in keys {
            types.push(&fields[key].ty);
            nullable |= fields[key].ty.nullable;
        }
        Self::new(types, nullable)
    }

    pub fn len(&self) -> usize {
        match &self.words {
            Some(words) => words.len(),
            None => 0,
        }
    }

    /// The number of each row's key, which is in the columns at `keys`.
    pub fn insert(&mut self, batch: &Batch, keys: &[usize]) -> Vec<u32> {
        let long_cells = &mut self.long_cells;
        let words = self.layout.pack(batch, keys, &mut |cells| long_cells.get_or_insert_default().insert_all(cells));
        let room = if batch.rows <= FEW_ROWS { batch.rows } else { 0 };
        let table = self.words.get_or_insert_with(|| WordTable::new(self.layout.width, room));
        let mut numbers = vec![0; batch.rows];
        table.insert_all(&words, &mut numbers);
        numbers
    }

    /// The same, and the keys that are new, if any are.
    pub fn insert_and_pick(&mut self, batch: &Batch, keys: &[usize]) -> (Vec<u32>, Option<Batch>) {
        let known = self.len();
        let numbers = self.insert(batch, keys);
        let picked = match self.len() - known {
            0 => None,
            new if new == batch.rows => Some(batch.project(keys)),
            new => {
                let mut firsts = vec![0; new];
                let (rows, numbers, mut row, mut found) = (firsts.as_mut_slice(), numbers.as_slice(), 0, 0);
                while found < new {
                    rows[found] = row as u32;
                    found += (numbers[row] as usize == known + found) as usize;
                    row += 1;
                }
                Some(batch.project(keys).take(&firsts.into()))
            }
        };
        (numbers, picked)
    }

    /// The number of each row's key, with [`NONE`] for a key that was never inserted.
    pub fn find(&self, batch: &Batch, keys: &[usize]) -> Vec<u32> {
        let Some(table) = &self.words else { return vec![NONE; batch.rows] };
        let long_cells = &mut |cells: &[&[u8]]| match &self.long_cells {
            Some(known) => known.find_all(cells),
            None => vec![NONE; cells.len()],
        };
        let mut numbers = vec![0; batch.rows];
        table.find_all(&self.layout.pack(batch, keys, long_cells), &mut numbers);
        numbers
    }
}
