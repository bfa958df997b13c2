//! Pairs most rows quickly: sorts both tables by a hash and then along one number, and walks through them together.

use super::fingerprint::{Axis, Side};
use super::matching::NOBODY;
use super::{Comparison, Matching};
use crate::engine::threads;

/// A key to order by, with a row or a position in its low bits.
pub(super) type Item = i64;
/// Items of the expected and of the actual table.
pub(super) type Part<'a> = [&'a mut [Item]; 2];

/// `work` for each of two halves, on two threads if there are many `rows`.
pub(super) fn both<T: Send, R: Send>(rows: usize, halves: [T; 2], work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    threads::map_for(rows, halves.into(), work)
}

/// Takes the next items from both sides of the sorted `rest` that agree above their `low_bits`.
#[inline]
pub(super) fn next_bucket<'a>(rest: &mut Part<'a>, low_bits: u32) -> Option<Part<'a>> {
    loop {
        let bucket = *rest[0].first()?.min(rest[1].first()?) >> low_bits;
        let take = |items: &mut &'a mut [Item]| {
            let count = items.iter().take_while(|&&item| item >> low_bits == bucket).count();
            items.split_off_mut(..count).unwrap_or_default()
        };
        let part = [take(&mut rest[0]), take(&mut rest[1])];
        if !part[0].is_empty() && !part[1].is_empty() {
            return Some(part);
        }
    }
}

impl Comparison<'_> {
    /// Pairs rows that have no partner yet, the same `hash`, and nearly the same point on `line`. Returns whether it
    /// made the most pairs that there are among rows of the same hash.
    pub(super) fn sweep(
        &self,
        matching: &mut Matching,
        line: Option<Axis>,
        hash: &(dyn Fn(Side, usize) -> u64 + Sync),
    ) -> bool {
        let low_bits = self.expected_rows.max(self.actual_rows).next_power_of_two().ilog2();
        let row_of = |item: Item| (item & !(-1 << low_bits)) as usize;
        let sorted = |side| {
            let item = |row: u32| (hash(side, row as usize) << low_bits) as Item | Item::from(row);
            let mut items: Vec<Item> = matching.free(side).into_iter().map(item).collect();
            items.sort_unstable();
            items
        };
        let mut sides = both(matching.actual.len(), [Side::Expected, Side::Actual], &sorted);
        let (first, mut proposed) = (matching.expected.start, vec![NOBODY; matching.expected.len()]);
        // The expected rows that could have had another partner.
        let mut choosers = Vec::new();
        let (expected, actual) = sides.split_at_mut(1);
        let mut rest = [&mut expected[0][..], &mut actual[0][..]];
        while let Some([expected, actual]) = next_bucket(&mut rest, low_bits) {
            if let ([expected], [actual]) = (&*expected, &*actual) {
                proposed[row_of(*expected) - first] = row_of(*actual) as u32;
                continue;
            }
            let along_line = |(side, items): (Side, &[Item])| {
                let place = |&item: &Item| (line.map_or(0, |axis| self.point(axis, side, row_of(item))), row_of(item));
                let mut places: Vec<_> = items.iter().map(place).collect();
                places.sort_unstable();
                places
            };
            let sides = both(expected.len(), [(Side::Expected, &*expected), (Side::Actual, &*actual)], &along_line);
            let (mut i, mut j) = (0, 0);
            while let (Some(&(ours, expected)), Some(&(theirs, actual))) = (sides[0].get(i), sides[1].get(j)) {
                let (low, high) = line.map_or((0, 0), |axis| axis.around(ours));
                if low <= theirs && theirs <= high {
                    proposed[expected - first] = actual as u32;
                    choosers.push(expected);
                }
                (i, j) = (i + usize::from(theirs >= low), j + usize::from(theirs <= high));
            }
        }
        self.accept(matching, proposed);
        choosers.into_iter().all(|row| matching.actual_of(row).is_some())
    }

    /// Pairs each expected row with the actual row that is `proposed` for it, if they match. Checking in the order of
    /// the expected rows is kind to the cache.
    pub(super) fn accept(&self, matching: &mut Matching, mut proposed: Vec<u32>) {
        let (first, rows) = (matching.expected.start, proposed.len());
        let withdraw_wrong = |(proposed, first): (&mut [u32], usize)| {
            for column in &self.columns {
                column.withdraw_wrong(first, proposed);
            }
        };
        let (front, back) = proposed.split_at_mut(rows / 2);
        both(rows, [(front, first), (back, first + rows / 2)], &withdraw_wrong);
        for (at, partner) in proposed.into_iter().enumerate() {
            if partner != NOBODY {
                matching.pair(first + at, partner as usize);
            }
        }
    }
}
