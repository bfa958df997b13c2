//! Gives as many expected rows as possible an actual row of their own.
//!
//! Sorting pairs nearly all rows. Where it cannot prove that no more can be paired, augmenting paths finish the job.

use std::ops::Range;

use super::Comparison;
use super::fingerprint::Axis;

/// Up to this many rows, trying every pair is quicker than hashing.
const FEW_ROWS: usize = 32;

/// Rows with several numbers are paired within neighbourhoods of these sizes, in turn. A pair that one mesh cuts apart
/// is seldom cut by the next.
const MESHES: [f64; 4] = [0.0, 23.0, 7.0, 1.0];

const NOBODY: u32 = u32::MAX;

/// Pairs of an expected and an actual row, in which no row is twice.
#[derive(Clone, Debug)]
pub struct Matching {
    pub(super) expected: Range<usize>,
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

    fn match_among(&self, expected: Range<usize>, actual: Range<usize>) -> Matching {
        let mut matching = Matching::new(expected, actual);
        let axes = self.axes();
        let has_wildcards = |column: usize| !self.columns[column].wildcards.is_empty();
        let line =
            axes.iter().copied().find(|axis| matches!(axis, Axis::Number { column, .. } if !has_wildcards(*column)));
        // With one number at most to be off, a single sweep finds the most pairs, and any before it would spoil that.
        let is_simple = axes.len() == 1 + usize::from(line.is_some());
        let mut is_largest = false;
        if is_simple {
            is_largest = self.sweep(&mut matching, line, &|side, row| self.point(Axis::Bucket, side, row) as u64);
        } else {
            let has_tolerance = axes.iter().any(|axis| matches!(axis, Axis::Number { amount, .. } if *amount > 0.0));
            for &mesh in &MESHES[..if has_tolerance { MESHES.len() } else { 1 }] {
                if matching.can_grow() {
                    self.sweep(&mut matching, line, &|side, row| self.neighbourhood(&axes, mesh, side, row));
                }
            }
        }
        if !is_largest && matching.can_grow() {
            self.augment(&mut matching, &axes, line);
        }
        matching
    }
}
