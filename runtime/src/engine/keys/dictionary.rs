//! Numbers strings of bytes.
//!
//! Each stage is a loop over a whole batch, so that no cell waits for the memory of the one before it.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};

use super::{NONE, WordTable};
use crate::engine::prefetch::{outgrows_cache, prefetch};

pub struct Dictionary {
    hasher: DefaultHashBuilder,
    /// A string's number is that of its hash, if it was the first with that hash.
    hashes: WordTable,
    /// Where each of those strings starts among `bytes`, and then where the last ends.
    bounds: Vec<usize>,
    bytes: Vec<u8>,
    /// The others, whose numbers count down from the top.
    latecomers: HashMap<Vec<u8>, u32>,
}

/// The unit tests keep few bits, so that different strings often have one hash.
const HASH_BITS: u64 = if cfg!(test) { 0b11 } else { u64::MAX };

/// The strings of this many cells stay in the cache between being fetched and compared.
const FETCHED_CELLS: usize = 256;

impl Default for Dictionary {
    fn default() -> Self {
        let (hasher, hashes) = (DefaultHashBuilder::default(), WordTable::new(1, 8));
        Self { hasher, hashes, bounds: vec![0], bytes: Vec::new(), latecomers: HashMap::new() }
    }
}

impl Dictionary {
    /// The number of each cell, with [`NONE`] for one that was never inserted.
    pub fn find_all(&self, cells: &[&[u8]]) -> Vec<u32> {
        let mut numbers = vec![0; cells.len()];
        self.hashes.find_all(&self.hashed(cells), &mut numbers);
        for index in self.mistaken(cells, &numbers) {
            numbers[index] = self.latecomers.get(cells[index]).copied().unwrap_or(NONE);
        }
        numbers
    }

    pub fn insert_all(&mut self, cells: &[&[u8]]) -> Vec<u32> {
        let mut numbers = vec![0; cells.len()];
        self.hashes.insert_all(&self.hashed(cells), &mut numbers);
        if self.bounds.len() <= self.hashes.len() {
            for (cell, &number) in cells.iter().zip(&numbers) {
                if number as usize + 1 == self.bounds.len() {
                    self.bytes.extend_from_slice(cell);
                    self.bounds.push(self.bytes.len());
                }
            }
        }
        for index in self.mistaken(cells, &numbers) {
            let next = NONE - 1 - self.latecomers.len() as u32;
            numbers[index] = *self.latecomers.entry(cells[index].to_vec()).or_insert(next);
        }
        numbers
    }

    fn hashed(&self, cells: &[&[u8]]) -> Vec<u64> {
        let hash = |cell: &&[u8]| {
            let mut hasher = self.hasher.build_hasher();
            hasher.write(cell);
            hasher.finish() & HASH_BITS
        };
        cells.iter().map(hash).collect()
    }

    /// Which of `cells` were given the number of another string.
    fn mistaken(&self, cells: &[&[u8]], numbers: &[u32]) -> Vec<usize> {
        let (mut mistaken, mut strings) = (Vec::new(), Vec::with_capacity(cells.len().min(FETCHED_CELLS)));
        for start in (0..cells.len()).step_by(FETCHED_CELLS) {
            let end = cells.len().min(start + FETCHED_CELLS);
            strings.clear();
            strings.extend((start..end).map(|index| match numbers[index] {
                NONE => cells[index],
                number => &self.bytes[self.bounds[number as usize]..self.bounds[number as usize + 1]],
            }));
            if outgrows_cache(&self.bytes) {
                for string in &strings {
                    prefetch(string, 0);
                    prefetch(string, string.len());
                }
            }
            mistaken.extend((start..end).filter(|&index| strings[index - start] != cells[index]));
        }
        mistaken
    }
}
