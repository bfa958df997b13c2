//! A table from keys of a fixed number of words to their numbers.
//!
//! A slot holds its key, so a look-up touches memory once, and a whole batch goes through one tight loop. The loops
//! are plain `while`s because they also run unoptimised, in every test.

use std::hash::BuildHasher;

use super::NONE;
use crate::engine::prefetch::{outgrows_cache, prefetch};
use crate::engine::tuned;

/// Numbers keys from 0, in the order in which they were first seen.
pub struct WordTable {
    width: usize,
    len: usize,
    layout: Layout,
}

enum Layout {
    Hashed(Hashed),
    /// For keys of one word that lie close together: the number of each key from `least` on, or [`NONE`].
    Dense {
        least: u64,
        numbers: Vec<u32>,
    },
}

struct Hashed {
    /// Each slot is its key's number ([`FREE`] if it has none), and then the key.
    slots: Vec<u64>,
    /// There are two to the power of this many slots.
    bits: u32,
    /// How many keys it takes before it grows.
    room: usize,
    /// Zero while multiplying alone spreads the keys, which it does more evenly than a random hash for most.
    seed: u64,
    /// How many taken slots the keys have stepped over as they were placed.
    collisions: usize,
}

const FREE: u64 = u64::MAX;
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
/// A dense table takes no more memory than a hashed one while its range is at most this many times its keys.
const MOST_SPARSE: u64 = 12;
/// How many words a line of the cache holds.
const LINE_WORDS: usize = 8;
const LONG_RUN: usize = tuned(1 << 16, 128);
/// How many keys are first looked for at their home slots alone, before the rest of them are searched for.
const GLANCED_KEYS: usize = 512;
/// A bit for each of those keys.
type Marks = [u64; GLANCED_KEYS / 64];

#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = word as u128 * 0xD6E8_FEB8_6659_FD93;
    product as u64 ^ (product >> 64) as u64
}

/// Evaluates `$body` with `$width` as a constant where it is small, so that the loops over a key unroll.
macro_rules! with_width {
    ($width:ident => $body:expr) => {
        with_width!($width => $body; 1 2 3 4)
    };
    ($width:ident => $body:expr; $($small:literal)*) => {
        match $width {
            $($small => {
                let $width = $small;
                $body
            })*
            _ => $body,
        }
    };
}

/// Evaluates `$body` for each row that is marked, in order. The first mark stands for the row `$first`.
macro_rules! each_marked {
    ($marks:ident, $first:ident, $row:ident => $body:expr) => {{
        let mut word = 0;
        while word < GLANCED_KEYS / 64 {
            while $marks[word] != 0 {
                let $row = $first + word * 64 + $marks[word].trailing_zeros() as usize;
                $marks[word] &= $marks[word] - 1;
                $body;
            }
            word += 1;
        }
    }};
}

impl WordTable {
    /// A table for keys of `width` words, of which at least `room` fit before it grows.
    pub fn new(width: usize, room: usize) -> Self {
        let bits = (room * 2).next_power_of_two().trailing_zeros().max(2);
        Self { width, len: 0, layout: Layout::Hashed(Hashed::new(width, bits, 1 << (bits - 1), 0)) }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn find(&self, key: &[u64]) -> u32 {
        let mut number = [0];
        self.find_all(key, &mut number);
        number[0]
    }

    pub fn insert(&mut self, key: &[u64]) -> u32 {
        let mut number = [0];
        self.insert_all(key, &mut number);
        number[0]
    }

    /// Looks up the keys that lie one after another in `words`.
    pub fn find_all(&self, words: &[u64], found: &mut [u32]) {
        let (width, mut row) = (self.width, 0);
        match &self.layout {
            Layout::Dense { least, numbers } => {
                for (found, word) in found.iter_mut().zip(words) {
                    *found = numbers.get(word.wrapping_sub(*least) as usize).copied().unwrap_or(NONE);
                }
            }
            Layout::Hashed(table) => with_width!(width => while row < found.len() {
                let mut marks = table.glance(words, found, row, width, true);
                each_marked!(marks, row, marked => found[marked] = table.probe(words, marked * width, width).0);
                row += GLANCED_KEYS;
            }),
        }
    }

    /// The same, and numbers the keys that are new.
    pub fn insert_all(&mut self, words: &[u64], found: &mut [u32]) {
        let (width, known, mut row) = (self.width, self.len, 0);
        while row < found.len() {
            row = match &mut self.layout {
                Layout::Dense { least, numbers } => insert_dense(*least, numbers, &mut self.len, words, found, row),
                Layout::Hashed(table) => with_width!(width => table.insert(&mut self.len, words, found, row, width)),
            };
            if row < found.len() {
                // Where a long run of keys were nearly all new, the rest are likely to be, as on one side of a join.
                let is_mostly_new = row >= LONG_RUN && self.len - known > row - row / 16;
                self.rebuild(words[row * width], self.len + if is_mostly_new { found.len() - row } else { 1 });
            }
        }
    }

    /// Lays the keys out again, with room for `expected` in all. The next has the first word `next`.
    fn rebuild(&mut self, next: u64, expected: usize) {
        let (width, len) = (self.width, self.len);
        let (entries, seed) = match std::mem::replace(&mut self.layout, Layout::Dense { least: 0, numbers: Vec::new() })
        {
            Layout::Dense { least, numbers } => {
                let mut entries = Vec::with_capacity(2 * len);
                for (offset, &number) in numbers.iter().enumerate() {
                    if number != NONE {
                        entries.extend_from_slice(&[number.into(), least.wrapping_add(offset as u64)]);
                    }
                }
                (entries, 0)
            }
            // There is room, so the trouble is that the keys crowd together.
            Layout::Hashed(table) if len < table.room => {
                (table.slots, hashbrown::DefaultHashBuilder::default().hash_one(len) | 1)
            }
            Layout::Hashed(table) => (table.slots, table.seed),
        };
        let entries = entries.chunks_exact(width + 1).filter(|entry| entry[0] != FREE);
        if width == 1 {
            // As signed numbers, so that those on both sides of zero lie together.
            let widen =
                |(least, most): (i64, i64), entry: &[u64]| (least.min(entry[1] as i64), most.max(entry[1] as i64));
            let (least, most) = entries.clone().fold((next as i64, next as i64), widen);
            let (range, least) = (most.abs_diff(least), least as u64);
            if range < MOST_SPARSE * (expected - 1) as u64 {
                let margin = range / 4 + 1;
                let mut numbers = vec![NONE; (range + 2 * margin) as usize];
                entries.for_each(|entry| numbers[(entry[1].wrapping_sub(least) + margin) as usize] = entry[0] as u32);
                self.layout = Layout::Dense { least: least.wrapping_sub(margin), numbers };
                return;
            }
        }
        // While it fits in the cache, a sparse table saves the mispredicted branch of a collision.
        let room = expected.next_power_of_two();
        let spare_bits = match room {
            ..=256 => 4,
            257..=4096 => 3,
            4097..=32_768 => 2,
            _ => 1,
        };
        let mut table = Hashed::new(width, room.ilog2() + spare_bits, room, seed);
        with_width!(width => for entry in entries {
            table.fill(table.probe(entry, 1, width).1, entry[0], entry, 1, width);
        });
        self.layout = Layout::Hashed(table);
    }
}

/// Numbers keys from `row` on. It stops at one that is out of range, and gives the row that it came to.
fn insert_dense(
    least: u64,
    numbers: &mut [u32],
    len: &mut usize,
    words: &[u64],
    found: &mut [u32],
    row: usize,
) -> usize {
    let (mut next, mut row) = (*len as u32, row);
    while row < found.len()
        && let Some(number) = numbers.get_mut(words[row].wrapping_sub(least) as usize)
    {
        if *number == NONE {
            *number = next;
            next += 1;
        }
        found[row] = *number;
        row += 1;
    }
    *len = next as usize;
    row
}

impl Hashed {
    fn new(width: usize, bits: u32, room: usize, seed: u64) -> Self {
        Self { slots: vec![FREE; (width + 1) << bits], bits, room, seed, collisions: 0 }
    }

    /// The slot at which the search for the key at `words[at..]` starts.
    #[inline(always)]
    fn home(&self, words: &[u64], at: usize, width: usize) -> usize {
        let mut hash = words[at];
        if self.seed != 0 {
            hash = mix(hash ^ self.seed);
        }
        let mut word = 1;
        while word < width {
            hash = mix(hash ^ GOLDEN_RATIO) ^ words[at + word];
            word += 1;
        }
        ((hash as u128 * GOLDEN_RATIO as u128) as u64 >> (64 - self.bits)) as usize
    }

    /// Numbers those of the next keys from `row` on that are in their home slots, and marks the others. With no branch
    /// to mispredict, their slots come from memory side by side. If `free_settles`, a key whose home is free is done too.
    #[inline(always)]
    fn glance(&self, words: &[u64], found: &mut [u32], row: usize, width: usize, free_settles: bool) -> Marks {
        let (mut marks, rows) = ([0; _], found.len() - row);
        if rows < 64 {
            marks[0] = (1 << rows) - 1;
            return marks;
        }
        if outgrows_cache(&self.slots) {
            for key in words[row * width..].chunks_exact(width).take(GLANCED_KEYS) {
                let start = self.home(key, 0, width) * (width + 1);
                prefetch(&self.slots, start);
                // A wider slot may end in the next line of the cache.
                if width > 1 {
                    prefetch(&self.slots, start + width);
                }
            }
        }
        let keys = words[row * width..].chunks(64 * width);
        for ((mark, found), keys) in marks.iter_mut().zip(found[row..].chunks_mut(64)).zip(keys) {
            let mut reversed = 0_u64;
            for (found, key) in found.iter_mut().zip(keys.chunks_exact(width)) {
                prefetch(key, GLANCED_KEYS);
                let start = self.home(key, 0, width) * (width + 1);
                let slot = &self.slots[start..start + width + 1];
                let (mut word, mut difference) = (0, 0);
                while word < width {
                    difference |= slot[1 + word] ^ key[word];
                    word += 1;
                }
                let is_free = slot[0] == FREE;
                let is_open = if free_settles { (difference != 0) & !is_free } else { (difference != 0) | is_free };
                *found = slot[0] as u32;
                reversed = reversed << 1 | is_open as u64;
            }
            *mark = reversed.reverse_bits() >> (64 - found.len());
        }
        if outgrows_cache(&self.slots) {
            // A search often runs on into the next line of the cache.
            let mut open = marks;
            each_marked!(open, row, marked => {
                prefetch(&self.slots, self.home(words, marked * width, width) * (width + 1) + LINE_WORDS);
            });
        }
        marks
    }

    /// The number of the key at `words[at..]` or else [`NONE`], and the slot where it is or would go.
    #[inline(always)]
    fn probe(&self, words: &[u64], at: usize, width: usize) -> (u32, usize) {
        let (slots, mut slot) = (self.slots.as_slice(), self.home(words, at, width));
        loop {
            let start = slot * (width + 1);
            let (mut word, mut difference) = (0, 0);
            while word < width {
                difference |= slots[start + 1 + word] ^ words[at + word];
                word += 1;
            }
            if difference == 0 || slots[start] == FREE {
                return (slots[start] as u32, slot);
            }
            slot = (slot + 1) & ((1 << self.bits) - 1);
        }
    }

    /// Numbers keys from `row` on. It stops when the table is full or crowded, and gives the row that it came to.
    #[inline(always)]
    fn insert(&mut self, len: &mut usize, words: &[u64], found: &mut [u32], mut row: usize, width: usize) -> usize {
        while row < found.len() {
            let mut marks = self.glance(words, found, row, width, false);
            each_marked!(marks, row, marked => {
                let (mut number, slot) = self.probe(words, marked * width, width);
                if number == NONE {
                    if *len == self.room || (self.seed == 0 && self.collisions > 4 * *len + 64) {
                        return marked;
                    }
                    number = *len as u32;
                    self.fill(slot, number as u64, words, marked * width, width);
                    *len += 1;
                }
                found[marked] = number;
            });
            row += GLANCED_KEYS;
        }
        found.len()
    }

    #[inline(always)]
    fn fill(&mut self, slot: usize, number: u64, words: &[u64], at: usize, width: usize) {
        self.collisions += (slot + (1 << self.bits) - self.home(words, at, width)) & ((1 << self.bits) - 1);
        let (slots, start, mut word) = (self.slots.as_mut_slice(), slot * (width + 1), 0);
        slots[start] = number;
        while word < width {
            slots[start + 1 + word] = words[at + word];
            word += 1;
        }
    }
}
