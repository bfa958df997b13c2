//! `sum` and `mean` of integers, decimals and durations. Totals are exact, so only the final one can overflow.

use std::borrow::Cow;

use arrow_array::ArrayRef;
use arrow_buffer::i256;

use super::numbers::{integer_column, mean_column};
use super::reduction::{Accumulator, Fault, all_in_one};
use crate::columns::{Batch, Reader, Type};
use crate::engine::arrays::{integers, nulls, wide_integers};
use crate::engine::prefetch::{outgrows_cache, prefetch};
use crate::engine::tuned;
use crate::engine::vectors::widely;
use crate::stream::codec::{Durable, Loader, Saver};

/// How many rows ahead the totals of many groups are fetched.
const AHEAD: usize = tuned(64, 2);

/// An integer that totals are kept in.
pub trait Word: Copy + Default + Into<i128> + TryFrom<i128> {
    fn read<'a>(column: &Reader<'a>) -> Cow<'a, [Self]>;
    fn add_to(self, total: &mut Total<Self>);
    /// The sum of `values`, if they are too small for it to wrap. No addition then needs a check.
    fn small_sum(values: &[Self]) -> Option<Self>;
}

macro_rules! word {
    ($word:ty, $read:ident) => {
        impl Word for $word {
            fn read<'a>(column: &Reader<'a>) -> Cow<'a, [Self]> {
                $read(column)
            }

            #[inline(always)]
            fn add_to(self, total: &mut Total<Self>) {
                let (low, wrapped) = total.low.overflowing_add(self);
                total.low = low;
                if wrapped {
                    std::hint::cold_path();
                    total.wraps += if self < 0 { -1 } else { 1 };
                }
            }

            #[inline(always)]
            fn small_sum(values: &[Self]) -> Option<Self> {
                let (mut sum, mut bits): (Self, Self) = (0, 0);
                for &value in values {
                    sum = sum.wrapping_add(value);
                    bits |= if value < 0 { !value } else { value };
                }
                (bits.leading_zeros() > usize::BITS - values.len().leading_zeros()).then_some(sum)
            }
        }
    };
}

word!(i64, integers);
word!(i128, wide_integers);

#[derive(Clone, Copy, Default)]
pub struct Total<W> {
    low: W,
    /// How many more times `low` has wrapped upwards than downwards.
    wraps: i32,
    count: u32,
}

impl<W: Word> Total<W> {
    fn exact(&self) -> i256 {
        i256::from_i128(self.low.into()) + (i256::from_i128(self.wraps.into()) << (8 * size_of::<W>()) as u8)
    }
}

pub struct Totals<'a, W> {
    ty: &'a Type,
    is_mean: bool,
    totals: Vec<Total<W>>,
}

impl<'a, W: Word> Totals<'a, W> {
    pub fn new(ty: &'a Type, is_mean: bool) -> Self {
        Self { ty, is_mean, totals: Vec::new() }
    }

    #[cfg(feature = "files")]
    pub fn slot(&mut self, slot: usize) -> &mut dyn Durable {
        &mut self.totals[slot]
    }
}

impl<W: Word> Accumulator for Totals<'_, W> {
    fn grow(&mut self, count: usize) {
        if self.totals.len() < count {
            self.totals.resize(count, Total::default());
        }
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        let values = W::read(&Reader::new(&batch.columns[column], self.ty));
        let (values, totals, mut row) = (&*values, self.totals.as_mut_slice(), 0);
        if all_in_one(totals.len(), slots) {
            let mut total = Total { count: totals[0].count + slots.len() as u32, ..totals[0] };
            let sum = widely(
                #[inline(always)]
                || W::small_sum(values),
            );
            for value in if sum.is_some() { sum.as_slice() } else { values } {
                value.add_to(&mut total);
            }
            totals[0] = total;
            return;
        }
        let is_far = outgrows_cache(totals);
        while row < slots.len() {
            if is_far && row + AHEAD < slots.len() {
                prefetch(totals, slots[row + AHEAD] as usize);
            }
            if (slots[row] as usize) < totals.len() {
                let total = &mut totals[slots[row] as usize];
                values[row].add_to(total);
                total.count += 1;
            }
            row += 1;
        }
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        for (theirs, &slot) in later.totals.iter().zip(slots) {
            let total = &mut self.totals[slot as usize];
            theirs.low.add_to(total);
            total.wraps += theirs.wraps;
            total.count += theirs.count;
        }
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        let (kind, rows, totals) = (&self.ty.kind, slots.len(), self.totals.as_slice());
        let total = |row: usize| &totals[slots[row] as usize];
        if self.is_mean {
            return mean_column(kind, rows, &mut |row| (total(row).exact(), total(row).count));
        }
        let sum = |row: usize| match total(row) {
            Total { low, wraps: 0, .. } => Some((*low).into()),
            wrapped => wrapped.exact().to_i128(),
        };
        integer_column(kind, kind.places(), "sum", rows, &sum, nulls(rows, |row| total(row).count > 0))
    }
}

impl<W: Word> Durable for Total<W> {
    fn save(&self, saver: &mut Saver) {
        saver.number(self.low);
        saver.number(self.wraps);
        saver.number(self.count);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        *self = Self { low: loader.number()?, wraps: loader.number()?, count: loader.number()? };
        Some(())
    }
}

impl<W: Word> Durable for Totals<'_, W> {
    fn save(&self, saver: &mut Saver) {
        saver.list(self.totals.iter(), |saver, total| total.save(saver));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.totals = loader.list(|loader| {
            let mut total = Total::default();
            total.load(loader).map(|()| total)
        })?;
        Some(())
    }
}
