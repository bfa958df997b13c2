//! Finds the separators, line breaks and quotes of a text, a stretch at a time.

const STRETCH_BYTES: usize = 1024;

/// Listing a stretch's marks before they are used takes far fewer wrong branches than finding each as it is due.
pub struct Marks<'a> {
    bytes: &'a [u8],
    wanted: [u8; 3],
    /// The stretch that is listed.
    start: usize,
    end: usize,
    /// From `start`. Those in `next..count` are still to come.
    listed: [u16; STRETCH_BYTES + 8],
    next: usize,
    count: usize,
}

impl<'a> Marks<'a> {
    pub fn new(bytes: &'a [u8], wanted: [u8; 3]) -> Self {
        Self { bytes, wanted, start: 0, end: 0, listed: [0; _], next: 0, count: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> Option<usize> {
        if self.next == self.count && !self.list_more() {
            return None;
        }
        self.next += 1;
        Some(self.start + usize::from(self.listed[self.next - 1]))
    }

    /// Goes on with the first mark from `position`.
    #[inline]
    pub fn jump(&mut self, position: usize) {
        if !(self.start..self.end).contains(&position) {
            (self.start, self.end, self.next, self.count) = (position, position, 0, 0);
            return;
        }
        let position = (position - self.start) as u16;
        while self.next > 0 && self.listed[self.next - 1] >= position {
            self.next -= 1;
        }
        while self.next < self.count && self.listed[self.next] < position {
            self.next += 1;
        }
    }

    fn list_more(&mut self) -> bool {
        while self.end < self.bytes.len() {
            (self.start, self.end) = (self.end, self.bytes.len().min(self.end + STRETCH_BYTES));
            let (chunks, rest) = self.bytes[self.start..self.end].as_chunks::<64>();
            let last = rest.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from(self.wanted.contains(byte)));
            let mut count = 0;
            for index in 0..chunks.len() + usize::from(!rest.is_empty()) {
                let mut bits = chunks.get(index).map_or(last, |chunk| found(chunk, self.wanted));
                let end = count + bits.count_ones() as usize;
                // Eight are written whether or not there are so many, and later ones overwrite the excess.
                while bits != 0 {
                    for place in &mut self.listed[count..count + 8] {
                        *place = (index * 64) as u16 + (bits | 1 << 63).trailing_zeros() as u16;
                        bits &= bits.wrapping_sub(1);
                    }
                    count += 8;
                }
                count = end;
            }
            (self.next, self.count) = (0, count);
            if count > 0 {
                return true;
            }
        }
        false
    }
}

/// A bit for each byte that is `wanted`.
#[cfg(target_arch = "x86_64")]
#[inline]
fn found(chunk: &[u8; 64], wanted: [u8; 3]) -> u64 {
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_or_si128, _mm_set1_epi8};
    // SAFETY: every x86-64 has SSE2, and each load is of the 16 bytes of `part`.
    chunk.as_chunks::<16>().0.iter().rev().fold(0, |bits, part| unsafe {
        let part = _mm_loadu_si128(part.as_ptr().cast());
        let is = |mark: u8| _mm_cmpeq_epi8(part, _mm_set1_epi8(mark.cast_signed()));
        bits << 16 | _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(is(wanted[0]), is(wanted[1])), is(wanted[2]))) as u64
    })
}

/// A bit for each byte that is `wanted`. Written so that the compiler compares 16 bytes at a time.
#[cfg(not(target_arch = "x86_64"))]
#[inline]
fn found(chunk: &[u8; 64], [a, b, c]: [u8; 3]) -> u64 {
    let flags = chunk.map(|byte| (byte == a) | (byte == b) | (byte == c));
    flags.as_chunks::<8>().0.iter().rev().fold(0, |bits, eight| bits << 8 | u64::from(crate::columns::byte_of(eight)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mark_comes_once_from_wherever_it_jumps() {
        let byte = |at: usize| match at {
            ..1500 => b",a\"b\nc,,d"[at * at % 9],
            1500..4000 => b'x',
            _ => b',',
        };
        let bytes: Vec<_> = (0..5130).map(byte).collect();
        let mut marks = Marks::new(&bytes, *b",\n\"");
        for (position, taken) in [(0, 9000), (5129, 9), (5125, 2), (3, 50), (1, 5), (700, 400), (1499, 3), (5130, 1)] {
            marks.jump(position);
            let expected = (position..bytes.len()).filter(|&at| !bytes[at].is_ascii_alphabetic());
            assert!(std::iter::from_fn(|| marks.next()).take(taken).eq(expected.take(taken)), "from {position}");
        }
    }
}
