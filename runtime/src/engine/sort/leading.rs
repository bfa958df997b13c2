//! One word for the first key of each row. A row with a smaller word sorts earlier; equal words tell nothing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::ArrayRef;

use super::sorter::byte_digit;
use crate::columns::{Batch, Reader, Type, Values, take};
use crate::engine::arrays::{concat, row_count};
use crate::engine::keys::{ByteCells, float_rank, ranks};
use crate::engine::{threads, tuned};
use crate::plan::{Error, Plan, SortKey};

pub struct Leading<'a> {
    pub position: usize,
    ty: &'a Type,
    descending: bool,
    /// Bytes that most cells start with, and so would tell them apart least.
    prefix: Vec<u8>,
}

impl<'a> Leading<'a> {
    pub fn new(plan: &'a Plan, key: &SortKey) -> Self {
        let position = plan.position(&key.column);
        Self { position, ty: &plan.fields[position].ty, descending: key.descending, prefix: Vec::new() }
    }

    /// The cells as bytes, and whether those sort the other way.
    fn cells<'c>(&self, column: &Reader<'c>, array: &ArrayRef) -> Option<(ByteCells<'c>, bool)> {
        match column.values {
            Values::List { .. } | Values::Struct(_) => Some((ByteCells::nested(array, self.descending), false)),
            _ => ByteCells::new(column, array).map(|cells| (cells, self.descending)),
        }
    }

    /// From now on, looks past the bytes that the cells of `sample` all start with.
    pub fn skip_prefix_of(&mut self, sample: &ArrayRef) {
        let column = Reader::new(sample, self.ty);
        let Some((cells, _)) = self.cells(&column, sample) else { return };
        let present = (0..sample.len()).filter(|&row| !column.is_null(row)).map(|row| cells.get(row));
        let common = present.reduce(|a, b| &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]);
        self.prefix = common.unwrap_or_default().to_vec();
    }

    pub fn words(&self, array: &ArrayRef) -> Vec<u64> {
        let column = Reader::new(array, self.ty);
        let (mut words, is_reversed) = match (self.cells(&column, array), &column.values) {
            (Some((cells, is_reversed)), _) => {
                ((0..array.len()).map(|row| self.word_of_bytes(cells.get(row))).collect(), is_reversed)
            }
            (None, Values::I128(values)) => {
                (values.iter().map(|&value| float_rank(value as f64)).collect(), self.descending)
            }
            (None, _) => (ranks(&column, array.len()), self.descending),
        };
        if is_reversed {
            words.iter_mut().for_each(|word| *word = !*word);
        }
        if let Some(nulls) = column.nulls {
            (!nulls.inner()).set_indices().for_each(|row| words[row] = u64::MAX);
        }
        words
    }

    fn word_of_bytes(&self, cell: &[u8]) -> u64 {
        match cell.strip_prefix(self.prefix.as_slice()) {
            Some(rest) => byte_digit(rest),
            None if cell < self.prefix.as_slice() => 0,
            None => u64::MAX,
        }
    }
}

/// Whether the words alone show that the rows of a large table are in order already.
pub fn is_in_order(plan: &Plan, keys: &[SortKey], batches: &[Batch], rows: usize) -> bool {
    let Some(first) = keys.first() else { return false };
    let (leading, is_broken) = (Leading::new(plan, first), AtomicBool::new(false));
    // Otherwise rows with equal words may be out of order.
    let is_exact = keys.len() == 1
        && !leading.ty.nullable
        && leading.ty.kind.storage().primitive_width().is_some_and(|bytes| bytes <= 8);
    let ascends = |words: &[u64]| words.is_sorted_by(|a, b| a < b || (is_exact && a == b));
    let ends_of = |batch: &Batch| {
        let words = if is_broken.load(Relaxed) { Vec::new() } else { leading.words(&batch.columns[leading.position]) };
        is_broken.fetch_or(!ascends(&words), Relaxed);
        words.first().zip(words.last()).map(|(&first, &last)| (first, last))
    };
    let ends: Vec<_> = threads::map_for(rows, batches.iter().collect(), &ends_of).into_iter().flatten().collect();
    !is_broken.into_inner() && ends.windows(2).all(|pair| ascends(&[pair[0].1, pair[1].0]))
}

/// How many rows are sampled for each bucket.
const SAMPLES: usize = tuned(16, 1);

/// Cuts a table into ranges of about one size.
pub struct Splitters<'a> {
    leading: Option<Leading<'a>>,
    /// The least word of each bucket but the first.
    words: Vec<u64>,
}

impl<'a> Splitters<'a> {
    /// For up to `count` buckets.
    pub fn new(plan: &'a Plan, keys: &[SortKey], batches: &[Batch], count: usize) -> Result<Self, Error> {
        if count == 1 || keys.is_empty() {
            return Ok(Self { leading: None, words: Vec::new() });
        }
        let mut leading = Leading::new(plan, &keys[0]);
        let (step, mut next) = ((row_count(batches) / (count * SAMPLES)) | 1, 0);
        let mut sample = |batch: &Batch| {
            let rows: Vec<_> = (next..batch.rows).step_by(step).map(|row| row as u32).collect();
            next = next + rows.len() * step - batch.rows;
            Batch { rows: rows.len(), columns: vec![take(&batch.columns[leading.position], &rows.into())] }
        };
        let samples: Vec<_> = batches.iter().map(&mut sample).collect();
        let sample = &concat(plan.site, &plan.fields[leading.position..=leading.position], &samples)?.columns[0];
        leading.skip_prefix_of(sample);
        let mut words = leading.words(sample);
        words.sort_unstable();
        let mut words: Vec<_> = (1..count).map(|bucket| words[bucket * words.len() / count]).collect();
        words.dedup();
        Ok(Self { leading: Some(leading), words })
    }

    pub fn count(&self) -> usize {
        self.words.len() + 1
    }

    /// The bucket of each row.
    pub fn buckets(&self, batch: &Batch) -> Vec<u32> {
        let Some(leading) = &self.leading else { return vec![0; batch.rows] };
        let words = leading.words(&batch.columns[leading.position]);
        let mut buckets = Vec::with_capacity(batch.rows);
        // Several binary searches take each step together, so that none waits for its last.
        for words in words.chunks(SEARCHES) {
            let (mut lanes, mut bases, mut size) = ([0; SEARCHES], [0; SEARCHES], self.count());
            lanes[..words.len()].copy_from_slice(words);
            while size > 1 {
                let half = size / 2;
                for (base, word) in bases.iter_mut().zip(lanes) {
                    *base = std::hint::select_unpredictable(self.words[*base + half - 1] <= word, *base + half, *base);
                }
                size -= half;
            }
            buckets.extend(bases[..words.len()].iter().map(|&bucket| bucket as u32));
        }
        buckets
    }
}

const SEARCHES: usize = 8;
