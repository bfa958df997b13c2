//! Pairs most rows quickly: sorts both tables by a hash and then along one number, and walks through them together.

use super::fingerprint::{Axis, Side};
use super::{Comparison, Matching};
use crate::engine::threads;

/// A row's hash with the row in its low bits, and the row's point on the line.
type Entry = (u64, i64);

/// `work` for each of two halves, on two threads if there are many `rows`.
pub(super) fn both<T: Send, R: Send>(rows: usize, halves: [T; 2], work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    if rows < threads::LARGE { halves.map(work).into() } else { threads::map(halves.into(), work) }
}

impl Comparison<'_> {
    /// Pairs rows that have no partner yet, the same `hash`, and nearly the same point on `line`. Returns whether all
    /// the rows that those could not tell apart did match.
    pub(super) fn sweep(
        &self,
        matching: &mut Matching,
        line: Option<Axis>,
        hash: &(dyn Fn(Side, usize) -> u64 + Sync),
    ) -> bool {
        let row_bits = self.expected_rows.max(self.actual_rows).next_power_of_two() as u64 - 1;
        let (hash_of, row_of) = (|entry: &Entry| entry.0 & !row_bits, |entry: &Entry| (entry.0 & row_bits) as usize);
        let sorted = |side| {
            let entry =
                |row| (hash(side, row) & !row_bits | row as u64, line.map_or(0, |axis| self.point(axis, side, row)));
            let mut entries: Vec<Entry> = match side {
                Side::Expected => matching.missing().map(entry).collect(),
                Side::Actual => matching.extra().map(entry).collect(),
            };
            entries.sort_unstable_by_key(|entry| entry.0);
            for bucket in entries.chunk_by_mut(|one, next| hash_of(one) == hash_of(next)) {
                bucket.sort_unstable_by_key(|entry| (entry.1, entry.0));
            }
            entries
        };
        let rows = matching.missing().take(threads::LARGE).count();
        let sides = both(rows, [Side::Expected, Side::Actual], &sorted);
        let (expected, actual) = (&sides[0], &sides[1]);

        // Pairs are checked afterwards, in the order of the expected rows, which is kinder to the cache.
        let (first, mut proposed) = (matching.expected.start, vec![None; matching.expected.len()]);
        let (mut i, mut j) = (0, 0);
        while let (Some(ours), Some(theirs)) = (expected.get(i), actual.get(j)) {
            let (low, high) = line.map_or((0, 0), |axis| axis.around(ours.1));
            let place = (hash_of(theirs), theirs.1);
            if place < (hash_of(ours), low) {
                j += 1;
            } else if place > (hash_of(ours), high) {
                i += 1;
            } else {
                proposed[row_of(ours) - first] = Some(row_of(theirs) as u32);
                (i, j) = (i + 1, j + 1);
            }
        }
        let withdraw_wrong = |(proposed, first): (&mut [Option<u32>], usize)| {
            let mut wrong = 0;
            for (row, partner) in (first..).zip(proposed) {
                wrong += usize::from(partner.take_if(|actual| !self.rows_match(row, *actual as usize)).is_some());
            }
            wrong
        };
        let half = proposed.len() / 2;
        let (front, back) = proposed.split_at_mut(half);
        let wrong = both(rows, [(front, first), (back, first + half)], &withdraw_wrong);
        for (row, actual) in (first..).zip(proposed).filter_map(|(row, partner)| Some((row, partner?))) {
            matching.pair(row, actual as usize);
        }
        wrong == [0, 0]
    }
}
