//! A stable sort, by one 64-bit digit of the keys at a time.
//!
//! An entry is one word: as much of a digit as fits, above the number of its row. Sorting entries is then sorting
//! integers, and only the rows that a digit leaves tied go on to the next.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, UInt32Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::flow::{Flow, Output, State, check_size};
use super::keys::{ByteCells, ranks};
use super::live::Live;
use super::{Settings, threads};
use crate::columns::{Batch, Reader, Values};
use crate::plan::{Error, Plan, SortKey};

/// With `rows_read`, only that many rows at the start of the result are right.
pub fn flow<'a>(
    plan: &'a Plan,
    keys: &'a [SortKey],
    rows_read: Option<usize>,
    mut input: Flow<'a>,
    live: Live<'a>,
    settings: Settings,
) -> Result<Flow<'a>, Error> {
    if let Some(wanted) = rows_read {
        input = input.then(Box::new(move |batch| Ok(Output::One(contenders(plan, keys, wanted, batch)))));
    }
    let mut table = match rows_read {
        Some(wanted) if input.feed().is_some() => {
            input.drain(&|| Leaders { plan, keys, wanted, batches: Vec::new(), rows: 0 })?.best()
        }
        _ => input.whole(plan, plan)?,
    };
    let order: ArrayRef = Arc::new(UInt32Array::from(Sorter::new(plan, keys, &table).order(table.rows)));
    live.shed(&mut table);
    let source = Flow::new(vec![Batch { columns: vec![order], rows: table.rows }], settings);
    Ok(source.then(Box::new(move |order| Ok(Output::One(table.take(order.columns[0].as_primitive()))))))
}

/// The rows so far that may be among the first `wanted`, for an input that need not fit in memory.
struct Leaders<'a> {
    plan: &'a Plan,
    keys: &'a [SortKey],
    wanted: usize,
    batches: Vec<Batch>,
    rows: usize,
}

impl Leaders<'_> {
    fn best(&self) -> Batch {
        let table = Batch::concat(&self.plan.fields, &self.batches);
        let mut order = Sorter::new(self.plan, self.keys, &table).order(table.rows);
        order.truncate(self.wanted);
        table.take(&order.into()).compacted()
    }
}

impl State for Leaders<'_> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        self.rows += batch.rows;
        check_size(self.plan, self.rows)?;
        self.batches.push(batch.compacted());
        // Sorting only when the rows have doubled keeps the total work in proportion to the input.
        if self.rows / 2 > self.wanted.max(512) {
            (self.batches, self.rows) = (vec![self.best()], self.wanted);
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        later.batches.into_iter().try_for_each(|batch| self.push(batch))
    }
}

/// The rows of `batch` that may be among its first `wanted`, as far as the first digit tells.
fn contenders(plan: &Plan, keys: &[SortKey], wanted: usize, batch: Batch) -> Batch {
    if wanted >= batch.rows / 2 {
        return batch;
    }
    let sorter = Sorter::new(plan, &keys[..keys.len().min(1)], &batch);
    let Some(part) = sorter.parts.iter().find(|part| !matches!(part.digits, Digits::Nulls(_))) else { return batch };
    let mut scratch: Vec<u64> = (0..batch.rows as u64).collect();
    let mut digits: Vec<_> =
        sorter.digits(part, 0, &scratch, &mut Vec::new()).iter().map(|at| at ^ part.flip).collect();
    part.nulls.iter().for_each(|nulls| (!nulls.inner()).set_indices().for_each(|row| digits[row] = u64::MAX));
    scratch.copy_from_slice(&digits);
    let last = *scratch.select_nth_unstable(wanted.saturating_sub(1)).1;
    batch.filter(&BooleanBuffer::collect_bool(batch.rows, |row| digits[row] <= last).into())
}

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

fn byte_digit(rest: &[u8]) -> u64 {
    let left = rest.len().min(DIGIT_BYTES + 1) as u64;
    match rest.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes) & !0xFF | left,
        None => rest.iter().enumerate().fold(left, |digit, (at, &byte)| digit | u64::from(byte) << (56 - 8 * at)),
    }
}

/// Entries that are tied on every digit before the level, in the order of their rows.
type Run<'e> = (&'e mut [u64], Level);

struct Sorter<'a> {
    parts: Vec<Part<'a>>,
    row_bits: u32,
}

impl<'a> Sorter<'a> {
    fn new(plan: &'a Plan, keys: &[SortKey], table: &'a Batch) -> Self {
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

    fn order(&self, rows: usize) -> Vec<u32> {
        let mut entries: Vec<u64> = (0..rows as u64).collect();
        let mut runs = vec![(entries.as_mut_slice(), Level { part: 0, offset: 0 })];
        // Threads share the sorting of a large run, and then each takes many small ones.
        while rows >= threads::LARGE && !runs.is_empty() {
            let (large, mut small): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.0.len() >= threads::LARGE);
            let share = small.len().div_ceil(8 * threads::cores()).max(1);
            threads::map(small.chunks_mut(share).collect(), &|runs: &mut [Run<'_>]| {
                self.finish(runs.iter_mut().map(|(entries, level)| (&mut **entries, *level)).collect());
            });
            runs = Vec::new();
            large.into_iter().for_each(|run| self.refine(run, &mut Vec::new(), &mut runs));
        }
        self.finish(runs);
        entries.iter().map(|&entry| self.row(entry) as u32).collect()
    }

    fn finish(&self, mut runs: Vec<Run<'_>>) {
        let mut digits = Vec::new();
        while let Some(run) = runs.pop() {
            self.refine(run, &mut digits, &mut runs);
        }
    }

    fn row(&self, entry: u64) -> usize {
        (entry & ((1 << self.row_bits) - 1)) as usize
    }

    /// Sorts a run by one digit, and adds the runs that are still tied to `ties`.
    fn refine<'e>(&self, (entries, level): Run<'e>, scratch: &mut Vec<u64>, ties: &mut Vec<Run<'e>>) {
        let (Some(part), [first, _, ..]) = (self.parts.get(level.part), &*entries) else { return };
        let next_part = Level { part: level.part + 1, offset: 0 };
        if part.nulls.is_some_and(|nulls| nulls.is_null(self.row(*first))) {
            return ties.push((entries, next_part));
        }
        let digits = self.digits(part, level.offset, entries, scratch);
        let (least, most) = digits.iter().fold((u64::MAX, 0), |(least, most), &at| (least.min(at), most.max(at)));
        let dropped_bits = self.row_bits.saturating_sub((most - least).leading_zeros());
        let base = (least ^ part.flip).min(most ^ part.flip);
        for (entry, digit) in entries.iter_mut().zip(digits) {
            *entry = ((digit ^ part.flip) - base) >> dropped_bits << self.row_bits | self.row(*entry) as u64;
        }
        sort_entries(entries);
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

fn sort_entries(entries: &mut [u64]) {
    if entries.len() < threads::LARGE || entries.is_sorted() {
        return entries.sort_unstable();
    }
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
