//! A hash table from keys of a fixed number of words to their numbers.
//!
//! A slot holds its key, so a look-up touches memory once, and a whole batch goes through one tight loop. The loops
//! are plain `while`s because they also run unoptimised, in every test.

use super::NONE;

/// Numbers keys from 0, in the order in which they were first seen.
pub struct WordTable {
    width: usize,
    /// Each slot is its key's number plus one (0 if it is free), and then the key.
    slots: Vec<u64>,
    /// There are two to the power of this many slots.
    bits: u32,
    len: usize,
    /// How many keys it takes before it grows.
    room: usize,
    /// Zero while multiplying alone spreads the keys, as it spreads consecutive integers with no collision at all.
    seed: u64,
    /// How many taken slots the keys have stepped over as they were placed.
    collisions: usize,
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = word as u128 * 0xD6E8_FEB8_6659_FD93;
    product as u64 ^ (product >> 64) as u64
}

/// Evaluates `$body` with `$width` as a constant where it is small, so that the loops over a key unroll.
macro_rules! with_width {
    ($table:expr, $width:ident => $body:expr) => {
        match $table.width {
            1 => with_width!(@ 1, $width => $body),
            2 => with_width!(@ 2, $width => $body),
            3 => with_width!(@ 3, $width => $body),
            4 => with_width!(@ 4, $width => $body),
            other => with_width!(@ other, $width => $body),
        }
    };
    (@ $value:expr, $width:ident => $body:expr) => {{
        let $width = $value;
        $body
    }};
}

impl WordTable {
    /// A table for keys of `width` words, of which at least `room` fit before it grows.
    pub fn new(width: usize, room: usize) -> Self {
        let bits = (room * 2).next_power_of_two().trailing_zeros().max(2);
        let slots = vec![0; (width + 1) << bits];
        Self { width, slots, bits, len: 0, room: 1 << (bits - 1), seed: 0, collisions: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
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
        (hash.wrapping_mul(GOLDEN_RATIO) >> (64 - self.bits)) as usize
    }

    /// The number of the key at `words[at..]` or else [`NONE`], and the slot where it is or would go.
    #[inline(always)]
    fn probe(&self, slots: &[u64], words: &[u64], at: usize, width: usize) -> (u32, usize) {
        let mut slot = self.home(words, at, width);
        loop {
            let start = slot * (width + 1);
            let (mut word, mut difference) = (0, 0);
            while word < width {
                difference |= slots[start + 1 + word] ^ words[at + word];
                word += 1;
            }
            if difference == 0 || slots[start] == 0 {
                return ((slots[start] as u32).wrapping_sub(1), slot);
            }
            slot = (slot + 1) & ((1 << self.bits) - 1);
        }
    }

    pub fn find(&self, key: &[u64]) -> u32 {
        self.probe(&self.slots, key, 0, self.width).0
    }

    pub fn insert(&mut self, key: &[u64]) -> u32 {
        let mut number = [0];
        self.insert_all(key, &mut number);
        number[0]
    }

    /// Looks up the keys that lie one after another in `words`.
    pub fn find_all(&self, words: &[u64], numbers: &mut [u32]) {
        let (slots, mut row) = (self.slots.as_slice(), 0);
        with_width!(self, width => while row < numbers.len() {
            numbers[row] = self.probe(slots, words, row * width, width).0;
            row += 1;
        });
    }

    /// The same, and numbers the keys that are new.
    pub fn insert_all(&mut self, words: &[u64], numbers: &mut [u32]) {
        let mut row = 0;
        with_width!(self, width => while row < numbers.len() {
            let (number, slot) = self.probe(&self.slots, words, row * width, width);
            numbers[row] = if number == NONE { self.add(slot, words, row * width, width) } else { number };
            row += 1;
        });
    }

    #[inline(always)]
    fn add(&mut self, slot: usize, words: &[u64], at: usize, width: usize) -> u32 {
        self.len += 1;
        self.fill(slot, self.len as u64, words, at, width);
        if self.len > self.room || (self.seed == 0 && self.collisions > 4 * self.len + 64) {
            self.rebuild();
        }
        self.len as u32 - 1
    }

    #[inline(always)]
    fn fill(&mut self, slot: usize, tag: u64, words: &[u64], at: usize, width: usize) {
        self.collisions += slot.wrapping_sub(self.home(words, at, width)) & ((1 << self.bits) - 1);
        let (slots, start, mut word) = (self.slots.as_mut_slice(), slot * (width + 1), 0);
        slots[start] = tag;
        while word < width {
            slots[start + 1 + word] = words[at + word];
            word += 1;
        }
    }

    /// Makes room; or, if there is room and the keys crowd together, hashes them better.
    #[inline(never)]
    fn rebuild(&mut self) {
        if self.len > self.room {
            // While it fits in the cache, a sparse table saves the mispredicted branch of a collision.
            self.bits += if self.bits < 12 { 3 } else { 1 };
            self.room = 1 << (self.bits - if self.bits < 12 { 3 } else { 1 });
            self.room = self.room.max(self.len);
        } else {
            self.seed = std::hash::BuildHasher::hash_one(&hashbrown::DefaultHashBuilder::default(), self.len) | 1;
        }
        let old = std::mem::replace(&mut self.slots, vec![0; (self.width + 1) << self.bits]);
        self.collisions = 0;
        with_width!(self, width => for entry in old.chunks_exact(width + 1).filter(|entry| entry[0] != 0) {
            let (_, slot) = self.probe(&self.slots, entry, 1, width);
            self.fill(slot, entry[0], entry, 1, width);
        });
    }
}
