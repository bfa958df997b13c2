//! Gives as many expected rows as possible an actual row of their own.
//!
//! Sorting or halving pairs nearly all rows. Where it cannot prove that no more can be paired, augmenting paths finish the job.

use std::ops::Range;

use super::Comparison;
use super::fingerprint::{Axis, Side, hash};
use super::sieve::Sieve;
use super::sweep::both;

/// Up to this many rows, trying every pair is quicker than hashing.
pub const FEW_ROWS: usize = 32;

/// When there are this many actual rows for each expected one, it pays to rule most of them out first.
const MANY_SPARE: usize = 4;

pub(super) const NOBODY: u32 = u32::MAX;

/// Pairs of an expected and an actual row, in which no row is twice.
#[derive(Clone, Debug)]
pub struct Matching {
    pub(super) expected: Range<usize>,
    pub(super) actual: Range<usize>,
    actual_of: Vec<u32>,
    expected_of: Vec<u32>,
    /// The actual rows that may match at all, if some have been ruled out.
    candidates: Option<Vec<u32>>,
}

impl Matching {
    fn new(expected: Range<usize>, actual: Range<usize>) -> Self {
        Self {
            actual_of: vec![NOBODY; expected.len()],
            expected_of: vec![NOBODY; actual.len()],
            expected,
            actual,
            candidates: None,
        }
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

    /// The actual rows that are not ruled out.
    pub(super) fn candidates(&self) -> Vec<u32> {
        self.candidates.clone().unwrap_or_else(|| (self.actual.start as u32..self.actual.end as u32).collect())
    }

    /// The rows of one side that may yet get a partner.
    pub(super) fn free(&self, side: Side) -> Vec<u32> {
        match (side, &self.candidates) {
            (Side::Expected, _) => self.missing().map(|row| row as u32).collect(),
            (Side::Actual, None) => self.extra().map(|row| row as u32).collect(),
            (Side::Actual, Some(rows)) => {
                rows.iter().copied().filter(|&row| self.expected_of(row as usize).is_none()).collect()
            }
        }
    }

    pub(super) fn pair(&mut self, expected: usize, actual: usize) {
        self.actual_of[expected - self.expected.start] = actual as u32;
        self.expected_of[actual - self.actual.start] = expected as u32;
    }

    pub(super) fn can_grow(&self) -> bool {
        self.actual_of.contains(&NOBODY) && self.expected_of.contains(&NOBODY)
    }
}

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

    /// The actual rows but those with a cell that no expected row has in that column.
    fn candidates(&self, matching: &Matching) -> Vec<u32> {
        let mut sieves = Vec::new();
        for column in self.columns.iter().filter(|column| column.wildcards.is_empty()) {
            let mut sieve = Sieve::new(matching.expected.len());
            for row in matching.expected.clone() {
                sieve.insert(hash(0, &column.expected, row, &column.slack));
            }
            sieves.push((column, sieve));
        }
        let may_match =
            |row| sieves.iter().all(|(column, sieve)| sieve.may_have(hash(0, &column.actual, row, &column.slack)));
        let sift = |rows: Range<usize>| rows.filter(|&row| may_match(row)).map(|row| row as u32).collect::<Vec<_>>();
        let Range { start, end } = matching.actual;
        both(end - start, [start..start.midpoint(end), start.midpoint(end)..end], &sift).concat()
    }

    fn match_among(&self, expected: Range<usize>, actual: Range<usize>) -> Matching {
        let mut matching = Matching::new(expected, actual);
        if matching.actual.len() > FEW_ROWS.max(MANY_SPARE * matching.expected.len()) {
            matching.candidates = Some(self.candidates(&matching));
        }
        let axes = self.axes();
        let has_wildcards = |column: usize| !self.columns[column].wildcards.is_empty();
        let line =
            axes.iter().copied().find(|axis| matches!(axis, Axis::Number { column, .. } if !has_wildcards(*column)));
        // With one number at most to be off, a single sweep finds the most pairs, and any before it would spoil that.
        let is_simple = axes.len() == 1 + usize::from(line.is_some());
        let mut is_largest = false;
        if is_simple {
            is_largest = self.sweep(&mut matching, line, &|side, row| self.point(Axis::Bucket, side, row) as u64);
        } else if axes.iter().any(|axis| axis.tolerance().is_some()) {
            self.pair_by_halving(&mut matching, &axes);
        } else {
            self.sweep(&mut matching, line, &|side, row| self.neighbourhood(&axes, side, row));
        }
        if !is_largest && matching.can_grow() {
            self.augment(&mut matching, &axes);
        }
        matching
    }
}
