//! Orders the rows of one batch, stably, by one 64-bit digit of the keys at a time.
//!
//! An entry is one word: as much of a digit as fits, above the number of its row. Sorting entries is then sorting
//! integers, and only the rows that a digit leaves tied go on to the next.

use arrow_buffer::NullBuffer;

use crate::columns::{Batch, Reader, Values};
use crate::engine::keys::{ByteCells, ranks};
use crate::engine::{threads, tuned};
use crate::plan::{Plan, SortKey};

/// Runs of these lengths are sorted by counting, in two passes of [`RADIX_BITS`] each.
const COUNTED_RUNS: std::ops::Range<usize> = tuned(1024, 4)..tuned(1 << 19, 64);
const RADIX_BITS: u32 = tuned(11, 3) as u32;

/// A part of the sort key that gives one digit, or for bytes as many as they need.
enum Digits<'a> {
    /// Whether the next part is null.
    Nulls(&'a NullBuffer),
    Words(Vec<u64>),
    High(&'a [i128]),
    Low(&'a [i128]),
    Bytes(ByteCells<'a>),
}

struct Part<'a> {
    digits: Digits<'a>,
    /// All ones for a descending key.
    flip: u64,
    nulls: Option<&'a NullBuffer>,
}

/// Which digit: a part, and for bytes how far into them.
#[derive(Clone, Copy)]
struct Level {
    part: usize,
    offset: usize,
}

/// A digit of bytes has this many of them, and then how many are left, counting no further than one more.
const DIGIT_BYTES: usize = 7;

pub fn byte_digit(rest: &[u8]) -> u64 {
    let left = rest.len().min(DIGIT_BYTES + 1) as u64;
    match rest.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes) & !0xFF | left,
        None => rest.iter().enumerate().fold(left, |digit, (at, &byte)| digit | u64::from(byte) << (56 - 8 * at)),
    }
}

/// Entries that are tied on every digit before the level, in the order of their rows.
type Run<'e> = (&'e mut [u64], Level);

pub struct Sorter<'a> {
    parts: Vec<Part<'a>>,
    row_bits: u32,
}

impl<'a> Sorter<'a> {
    pub fn new(plan: &'a Plan, keys: &[SortKey], table: &'a Batch) -> Self {
        let mut parts = Vec::new();
        for key in keys {
            let position = plan.position(&key.column);
            let array = &table.columns[position];
            let column = Reader::new(array, &plan.fields[position].ty);
            let (flip, nulls) = (if key.descending { u64::MAX } else { 0 }, column.nulls);
            parts.extend(nulls.map(|nulls| Part { digits: Digits::Nulls(nulls), flip: 0, nulls: None }));
            if matches!(column.values, Values::List { .. } | Values::Struct(_)) {
                parts.push(Part { digits: Digits::Bytes(ByteCells::nested(array, key.descending)), flip: 0, nulls });
                continue;
            }
            let digits = match (ByteCells::new(&column, array), &column.values) {
                (Some(cells), _) => Digits::Bytes(cells),
                (None, Values::I128(values)) => {
                    parts.push(Part { digits: Digits::High(values), flip, nulls });
                    Digits::Low(values)
                }
                (None, _) => Digits::Words(ranks(&column, table.rows)),
            };
            parts.push(Part { digits, flip, nulls });
        }
        Self { parts, row_bits: usize::BITS - table.rows.leading_zeros() }
    }

    /// With `is_shared`, on every core.
    pub fn order(&self, rows: usize, is_shared: bool) -> Vec<u32> {
        let mut entries: Vec<u64> = (0..rows as u64).collect();
        let mut runs = vec![(entries.as_mut_slice(), Level { part: 0, offset: 0 })];
        // Threads share the sorting of a large run, and then each takes many small ones.
        while is_shared && !runs.is_empty() {
            let (large, mut small): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.0.len() >= threads::LARGE);
            let share = small.len().div_ceil(8 * threads::cores()).max(1);
            threads::map(small.chunks_mut(share).collect(), &|runs: &mut [Run<'_>]| {
                self.finish(runs.iter_mut().map(|(entries, level)| (&mut **entries, *level)).collect());
            });
            runs = Vec::new();
            large.into_iter().for_each(|run| self.refine(run, true, &mut Vec::new(), &mut runs));
        }
        self.finish(runs);
        entries.iter().map(|&entry| self.row(entry) as u32).collect()
    }

    fn finish(&self, mut runs: Vec<Run<'_>>) {
        let mut digits = Vec::new();
        while let Some(run) = runs.pop() {
            self.refine(run, false, &mut digits, &mut runs);
        }
    }

    fn row(&self, entry: u64) -> usize {
        (entry & ((1 << self.row_bits) - 1)) as usize
    }

    /// Sorts a run by one digit, and adds the runs that are still tied to `ties`.
    fn refine<'e>(&self, (entries, level): Run<'e>, is_shared: bool, scratch: &mut Vec<u64>, ties: &mut Vec<Run<'e>>) {
        let (Some(part), [first, _, ..]) = (self.parts.get(level.part), &*entries) else { return };
        let next_part = Level { part: level.part + 1, offset: 0 };
        if part.nulls.is_some_and(|nulls| nulls.is_null(self.row(*first))) {
            return ties.push((entries, next_part));
        }
        let digits = self.digits(part, level.offset, entries, scratch);
        let (least, most) = digits.iter().fold((u64::MAX, 0), |(least, most), &at| (least.min(at), most.max(at)));
        let (bits, is_counted) = (u64::BITS - (most - least).leading_zeros(), COUNTED_RUNS.contains(&entries.len()));
        let dropped_bits = bits.saturating_sub(if is_counted { 2 * RADIX_BITS } else { u64::BITS - self.row_bits });
        let base = (least ^ part.flip).min(most ^ part.flip);
        for (entry, digit) in entries.iter_mut().zip(digits) {
            *entry = ((digit ^ part.flip) - base) >> dropped_bits << self.row_bits | self.row(*entry) as u64;
        }
        match (entries.is_sorted(), is_counted, is_shared) {
            (true, ..) => {}
            (_, true, _) => sort_by_counting(entries, self.row_bits, bits - dropped_bits, scratch),
            (_, _, true) => sort_on_threads(entries),
            _ => entries.sort_unstable(),
        }
        let is_bytes = matches!(part.digits, Digits::Bytes(_));
        if dropped_bits == 0 && !is_bytes && next_part.part == self.parts.len() {
            return;
        }
        for tied in entries.chunk_by_mut(|a, b| (a ^ b) >> self.row_bits == 0).filter(|tied| tied.len() > 1) {
            let offset = level.offset + DIGIT_BYTES;
            let next = match &part.digits {
                _ if dropped_bits > 0 => level,
                Digits::Bytes(cells) if cells.get(self.row(tied[0])).len() > offset => Level { offset, ..level },
                _ => next_part,
            };
            ties.push((tied, next));
        }
    }

    /// The digit of each entry's row.
    fn digits<'d>(&self, part: &'d Part<'_>, offset: usize, entries: &[u64], scratch: &'d mut Vec<u64>) -> &'d [u64] {
        let rows = entries.iter().map(|&entry| self.row(entry));
        scratch.clear();
        match &part.digits {
            Digits::Words(words) if words.len() == entries.len() => return words,
            Digits::Words(words) => scratch.extend(rows.map(|row| words[row])),
            Digits::Nulls(nulls) => scratch.extend(rows.map(|row| u64::from(nulls.is_null(row)))),
            Digits::High(values) => scratch.extend(rows.map(|row| ((values[row] ^ i128::MIN) >> 64) as u64)),
            Digits::Low(values) => scratch.extend(rows.map(|row| values[row] as u64)),
            Digits::Bytes(cells) => scratch.extend(rows.map(|row| byte_digit(&cells.get(row)[offset..]))),
        }
        scratch
    }
}

/// Sorts stably by the `bits` bits from `lowest` up, above which there are none.
fn sort_by_counting(entries: &mut [u64], lowest: u32, bits: u32, scratch: &mut Vec<u64>) {
    let pass = |from: &[u64], to: &mut [u64], shift: u32| {
        let digit = |entry: u64| (entry >> shift) as usize % (1 << RADIX_BITS);
        let (mut places, mut total) = ([0_u32; 1 << RADIX_BITS], 0);
        from.iter().for_each(|&entry| places[digit(entry)] += 1);
        places.iter_mut().for_each(|place| total += std::mem::replace(place, total));
        for &entry in from {
            to[places[digit(entry)] as usize] = entry;
            places[digit(entry)] += 1;
        }
    };
    scratch.resize(entries.len(), 0);
    pass(entries, scratch, lowest);
    if bits > RADIX_BITS { pass(scratch, entries, lowest + RADIX_BITS) } else { entries.copy_from_slice(scratch) }
}

fn sort_on_threads(entries: &mut [u64]) {
    let mut pieces = vec![entries];
    while pieces.len() < threads::cores() && pieces[0].len() >= threads::LARGE {
        let halves = threads::map(pieces, &|piece: &mut [u64]| {
            let (below, _, above) = piece.select_nth_unstable(piece.len() / 2);
            [below, above]
        });
        pieces = halves.into_iter().flatten().collect();
    }
    threads::map(pieces, &<[u64]>::sort_unstable);
}
