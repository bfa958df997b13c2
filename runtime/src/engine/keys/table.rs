//! Numbers keys of any columns, by packing each key into words.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::cells::{ByteCells, write_ranks};
use super::{NONE, WordTable};
use crate::columns::{Batch, Field, INLINE_BYTES, Kind, Reader, Type, Values};

/// Numbers keys from 0, in the order in which they were first seen.
pub struct KeyTable<'a> {
    layout: Layout<'a>,
    /// Made for the first batch, whose size is a guess at the number of keys.
    words: Option<WordTable>,
    long_cells: Option<Dictionary>,
}

struct Layout<'a> {
    types: Vec<&'a Type>,
    /// The words at the start of a key, with a bit for each column that is null.
    null_words: usize,
    width: usize,
}

fn word_count(ty: &Type) -> usize {
    if matches!(ty.kind, Kind::String | Kind::Bytes | Kind::Decimal { .. }) { 2 } else { 1 }
}

impl<'a> KeyTable<'a> {
    /// Without `null_keys`, a row with a null gets the number of some other key, for the caller to set aside.
    pub fn new(types: Vec<&'a Type>, null_keys: bool) -> Self {
        let null_words = if null_keys { types.len().div_ceil(64) } else { 0 };
        let mut width = null_words;
        for ty in &types {
            width += word_count(ty);
        }
        Self { layout: Layout { types, null_words, width: width.max(1) }, words: None, long_cells: None }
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
        let words = self.layout.pack(batch, keys, &mut |cell| long_cells.get_or_insert_default().insert(cell));
        let table = self.words.get_or_insert_with(|| WordTable::new(self.layout.width, batch.rows.min(1024)));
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
        let long_cell = &mut |cell: &[u8]| self.long_cells.as_ref().map_or(u64::MAX, |cells| cells.find(cell));
        let mut numbers = vec![0; batch.rows];
        table.find_all(&self.layout.pack(batch, keys, long_cell), &mut numbers);
        numbers
    }
}

impl Layout<'_> {
    /// The words of each row's key. A cell that is too long for them is replaced by its `number`.
    fn pack(&self, batch: &Batch, keys: &[usize], number: &mut dyn FnMut(&[u8]) -> u64) -> Vec<u64> {
        let (rows, width) = (batch.rows, self.width);
        let mut packed = vec![0; rows * width];
        let words = packed.as_mut_slice();
        let (mut key, mut first) = (0, self.null_words);
        while key < keys.len() {
            let (array, ty) = (&batch.columns[keys[key]], self.types[key]);
            let column = Reader::new(array, ty);
            if let Some(cells) = ByteCells::new(&column, array) {
                pack_bytes(&cells, rows, words, first, width, number);
            } else if let Values::I128(values) = column.values {
                for (key, &value) in words.chunks_exact_mut(width).zip(values) {
                    (key[first], key[first + 1]) = (value as u64, (value >> 64) as u64);
                }
            } else {
                write_ranks(&column, words, first, width);
            }
            let end = first + word_count(ty);
            if let Some(nulls) = column.nulls.filter(|_| self.null_words > 0) {
                for row in (!nulls.inner()).set_indices() {
                    words[row * width + first..row * width + end].fill(0);
                    words[row * width + key / 64] |= 1 << (key % 64);
                }
            }
            (key, first) = (key + 1, end);
        }
        packed
    }
}

fn pack_bytes(
    cells: &ByteCells<'_>,
    rows: usize,
    words: &mut [u64],
    first: usize,
    width: usize,
    number: &mut dyn FnMut(&[u8]) -> u64,
) {
    let Some(views) = cells.views() else {
        return (0..rows).for_each(|row| words[first + row * width] = number(cells.get(row)));
    };
    let mut row = 0;
    while row < views.len() {
        let (view, at) = (views[row], first + row * width);
        words[at] = view as u64;
        words[at + 1] = if view as u32 <= INLINE_BYTES { (view >> 64) as u64 } else { number(cells.get(row)) };
        row += 1;
    }
}

/// Numbers strings of bytes.
#[derive(Default)]
struct Dictionary {
    hasher: DefaultHashBuilder,
    /// The hash, start and end of each string. Its start is its number, as none is empty.
    entries: HashTable<(u64, usize, usize)>,
    bytes: Vec<u8>,
}

impl Dictionary {
    fn find_hashed(&self, hash: u64, cell: &[u8]) -> Option<u64> {
        let entry = self.entries.find(hash, |&(other, start, end)| other == hash && self.bytes[start..end] == *cell);
        entry.map(|&(_, start, _)| start as u64)
    }

    fn find(&self, cell: &[u8]) -> u64 {
        self.find_hashed(self.hasher.hash_one(cell), cell).unwrap_or(u64::MAX)
    }

    fn insert(&mut self, cell: &[u8]) -> u64 {
        let hash = self.hasher.hash_one(cell);
        self.find_hashed(hash, cell).unwrap_or_else(|| {
            let start = self.bytes.len();
            self.bytes.extend_from_slice(cell);
            self.entries.insert_unique(hash, (hash, start, self.bytes.len()), |entry| entry.0);
            start as u64
        })
    }
}
