//! A set of hashes in a byte or two each. It never forgets one, and takes a few in a hundred others for its own.

pub struct Sieve {
    words: Vec<u64>,
}

impl Sieve {
    pub fn new(hashes: usize) -> Self {
        Self { words: vec![0; (hashes / 8).next_power_of_two().max(16)] }
    }

    /// A word, and three bits of it.
    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        (hash as usize & (self.words.len() - 1), 1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63))
    }

    #[inline]
    pub fn may_have(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.words[word] & bits == bits
    }

    /// Returns whether it may have had the hash before.
    #[inline]
    pub fn insert(&mut self, hash: u64) -> bool {
        let (had, (word, bits)) = (self.may_have(hash), self.place(hash));
        self.words[word] |= bits;
        had
    }
}
