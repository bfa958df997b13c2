//! Gives as many expected rows as possible an actual row of their own.
//!
//! Sorting pairs nearly all rows. Where it cannot prove that no more can be paired, augmenting paths finish the job.

use std::ops::Range;

use super::Comparison;
use super::fingerprint::{Axis, Side};

/// Up to this many rows, trying every pair is quicker than hashing.
const FEW_ROWS: usize = 32;

const NOBODY: u32 = u32::MAX;

/// Pairs of an expected and an actual row, in which no row is twice.
#[derive(Clone, Debug)]
pub struct Matching {
    expected: Range<usize>,
    actual: Range<usize>,
    actual_of: Vec<u32>,
    expected_of: Vec<u32>,
}

impl Matching {
    fn new(expected: Range<usize>, actual: Range<usize>) -> Self {
        Self { actual_of: vec![NOBODY; expected.len()], expected_of: vec![NOBODY; actual.len()], expected, actual }
    }

    pub fn actual_of(&self, expected: usize) -> Option<usize> {
        Some(self.actual_of[expected - self.expected.start]).filter(|&row| row != NOBODY).map(|row| row as usize)
    }

    pub fn expected_of(&self, actual: usize) -> Option<usize> {
        Some(self.expected_of[actual - self.actual.start]).filter(|&row| row != NOBODY).map(|row| row as usize)
    }

    /// The expected rows that have no partner.
    pub fn missing(&self) -> impl Iterator<Item = usize> {
        self.expected.clone().filter(|&row| self.actual_of(row).is_none())
    }

    /// The actual rows that have no partner.
    pub fn extra(&self) -> impl Iterator<Item = usize> {
        self.actual.clone().filter(|&row| self.expected_of(row).is_none())
    }

    /// The actual rows that have a partner.
    pub(super) fn taken(&self) -> impl Iterator<Item = usize> {
        self.actual.clone().filter(|&row| self.expected_of(row).is_some())
    }

    pub(super) fn pair(&mut self, expected: usize, actual: usize) {
        self.actual_of[expected - self.expected.start] = actual as u32;
        self.expected_of[actual - self.actual.start] = expected as u32;
    }

    fn can_grow(&self) -> bool {
        self.actual_of.contains(&NOBODY) && self.expected_of.contains(&NOBODY)
    }
}

/// A row's hash, its point on an axis, and the row.
type Entry = (i64, i64, u32);

impl Comparison<'_> {
    /// Whether every expected row has an actual row of its own, in any order. If not, the most pairs that there are.
    pub fn find_all(&self) -> Result<(), Matching> {
        self.find_among(0..self.expected_rows, 0..self.actual_rows)
    }

    pub(super) fn find_among(&self, expected: Range<usize>, actual: Range<usize>) -> Result<(), Matching> {
        if self.fit_at_first_try(&expected, &actual) {
            return Ok(());
        }
        let matching = self.match_among(expected, actual);
        if matching.actual_of.contains(&NOBODY) { Err(matching) } else { Ok(()) }
    }

    /// The most pairs that there are.
    pub fn matching(&self) -> Matching {
        self.match_among(0..self.expected_rows, 0..self.actual_rows)
    }

    /// Settles most passing tests with no allocation. `false` proves nothing.
    fn fit_at_first_try(&self, expected: &Range<usize>, actual: &Range<usize>) -> bool {
        let rows = actual.end - actual.start;
        if rows > FEW_ROWS {
            return expected.len() <= rows && expected.clone().zip(actual.clone()).all(|(e, a)| self.rows_match(e, a));
        }
        let mut taken = 0_u64;
        let mut row = expected.start;
        while row < expected.end {
            let mut at = 0;
            while at < rows && (taken >> at & 1 == 1 || !self.rows_match(row, actual.start + at)) {
                at += 1;
            }
            if at == rows {
                return false;
            }
            taken |= 1 << at;
            row += 1;
        }
        true
    }

    fn match_among(&self, expected: Range<usize>, actual: Range<usize>) -> Matching {
        let mut matching = Matching::new(expected, actual);
        let axes = self.axes();
        let has_wildcards = |column: usize| !self.columns[column].wildcards.is_empty();
        let line =
            axes.iter().copied().find(|axis| matches!(axis, Axis::Number { column, .. } if !has_wildcards(*column)));
        // With one number at most to be off, a single sweep finds the most pairs. Pairing twins first would spoil it.
        let is_simple = axes.len() == 1 + usize::from(line.is_some());
        if !is_simple {
            self.sweep(&mut matching, None, &|side, row| self.row_identity(side, row) as i64);
        }
        let is_proven = self.sweep(&mut matching, line, &|side, row| self.point(Axis::Bucket, side, row));
        if !(is_simple && is_proven) && matching.can_grow() {
            self.augment(&mut matching, &axes);
        }
        matching
    }

    /// Sorts the rows that have no partner by `hash` and then along `line`, and pairs them in one pass. Returns whether
    /// all the rows that these two could not tell apart did match.
    fn sweep(&self, matching: &mut Matching, line: Option<Axis>, hash: &dyn Fn(Side, usize) -> i64) -> bool {
        let sorted = |side, rows: &mut dyn Iterator<Item = usize>| {
            let entry = |row| (hash(side, row), line.map_or(0, |axis| self.point(axis, side, row)), row as u32);
            let mut entries: Vec<Entry> = rows.map(entry).collect();
            entries.sort_unstable();
            entries
        };
        let (expected, actual) =
            (sorted(Side::Expected, &mut matching.missing()), sorted(Side::Actual, &mut matching.extra()));
        let (mut i, mut j, mut is_proven) = (0, 0, true);
        while let (Some(&(our_hash, ours, row)), Some(&(their_hash, theirs, other))) = (expected.get(i), actual.get(j))
        {
            let (low, high) = line.map_or((0, 0), |axis| axis.around(ours));
            let is_candidate = our_hash == their_hash && low <= theirs && theirs <= high;
            if is_candidate && self.rows_match(row as usize, other as usize) {
                matching.pair(row as usize, other as usize);
                (i, j) = (i + 1, j + 1);
                continue;
            }
            is_proven &= !is_candidate;
            if (our_hash, ours) <= (their_hash, theirs) { i += 1 } else { j += 1 }
        }
        is_proven
    }
}
