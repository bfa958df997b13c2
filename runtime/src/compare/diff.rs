//! What is left when the matching rows are taken away: rows that are nearly right, missing rows, and extra rows.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::fingerprint::Side;
use super::sweep::both;
use super::{Comparison, Matching};

/// The most pairs of rows that are weighed one by one. Past it, rows are paired by hashing.
const MOST_PAIRS: usize = 250_000;
/// The most rows that are allowed to be extra and are still searched for copies.
const MOST_SPARE: usize = 1000;
/// A key has at most this many columns, and is guessed from this many rows.
const KEY_COLUMNS: usize = 3;
const KEY_SAMPLE: usize = 1000;

/// How two tables differ.
pub struct Diff {
    /// How many rows match.
    pub matched: usize,
    /// An expected row and the actual row that is most like it, in the order of the former.
    pub near: Vec<(usize, usize)>,
    pub missing: Vec<Repeated>,
    pub extra: Vec<Repeated>,
    /// How many of the compared columns, from the first, seem to identify a row.
    pub key: usize,
}

/// Rows of one table that are alike and have no partner.
pub struct Repeated {
    pub rows: Vec<usize>,
    /// The other rows like them, which do have one.
    pub matched: Vec<usize>,
}

impl Comparison<'_> {
    /// With `allows_extra`, no row is listed as extra.
    pub fn diff(&self, matching: &Matching, allows_extra: bool) -> Diff {
        let key = self.guess_key();
        let (mut missing, mut extra): (Vec<_>, Vec<_>) = (matching.missing().collect(), matching.extra().collect());
        let matched = self.expected_rows - missing.len();
        // One copy too many or too few is a fault of its own, and no near miss.
        let has_partner = |side, row| match side {
            Side::Expected => matching.actual_of(row).is_some(),
            Side::Actual => matching.expected_of(row).is_some(),
        };
        let set_copies_aside = |(side, rows, all): (Side, &mut Vec<usize>, usize)| {
            if allows_extra && matches!(side, Side::Actual) && rows.len() > MOST_SPARE {
                return Vec::new();
            }
            let mut groups = self.repeated(side, rows, &mut (0..all).filter(|&row| has_partner(side, row)));
            *rows = groups.extract_if(.., |group| group.matched.is_empty()).flat_map(|group| group.rows).collect();
            groups
        };
        let sides = [(Side::Expected, &mut missing, self.expected_rows), (Side::Actual, &mut extra, self.actual_rows)];
        let mut copies = both(self.actual_rows, sides, &set_copies_aside);
        let (too_few, too_many) = (copies.remove(0), copies.remove(0));
        let near = self.pair_near_rows(&mut missing, &mut extra, key);
        let with_rest = |side, rows: &[usize], mut groups: Vec<Repeated>| {
            groups.extend(self.repeated(side, rows, &mut std::iter::empty()));
            groups.sort_by_key(|group| group.rows[0]);
            groups
        };
        let missing = with_rest(Side::Expected, &missing, too_few);
        let extra = if allows_extra { Vec::new() } else { with_rest(Side::Actual, &extra, too_many) };
        Diff { matched, near, missing, extra, key }
    }

    /// The fewest leading columns in which the expected rows are distinct.
    fn guess_key(&self) -> usize {
        let rows = self.expected_rows.min(KEY_SAMPLE);
        let is_key = |&count: &usize| {
            (0..rows).map(|row| self.identity(Side::Expected, row, 0..count)).collect::<HashSet<_>>().len() == rows
        };
        (1..=KEY_COLUMNS.min(self.columns.len())).find(is_key).unwrap_or(self.columns.len().min(1))
    }

    fn repeated(&self, side: Side, rows: &[usize], matched: &mut dyn Iterator<Item = usize>) -> Vec<Repeated> {
        let hash = |row| {
            let marks = self.columns.iter().map(|column| matches!(side, Side::Expected) && column.is_wildcard(row));
            marks.fold(self.row_identity(side, row), |hash, mark| hash.rotate_left(1) ^ u64::from(mark))
        };
        let (mut groups, mut group_of) = (Vec::new(), HashMap::new());
        for &row in rows {
            let group = *group_of.entry(hash(row)).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Repeated { rows: Vec::new(), matched: Vec::new() });
            }
            groups[group].rows.push(row);
        }
        // Most matched rows differ from all of `rows` in their first cell, which is cheaper to hash.
        let first_cell = |row| self.identity(side, row, 0..self.columns.len().min(1));
        let first_cells: HashSet<_> = rows.iter().map(|&row| first_cell(row)).collect();
        for row in matched.take_while(|_| !rows.is_empty()).filter(|&row| first_cells.contains(&first_cell(row))) {
            if let Some(&group) = group_of.get(&hash(row)) {
                groups[group].matched.push(row);
            }
        }
        groups
    }

    /// Takes the pairs out of `missing` and `extra`.
    fn pair_near_rows(&self, missing: &mut Vec<usize>, extra: &mut Vec<usize>, key: usize) -> Vec<(usize, usize)> {
        let mut near = Vec::new();
        for columns in [Some(0..key), Some(key..self.columns.len()), None] {
            let is_few = missing.len().saturating_mul(extra.len()) <= MOST_PAIRS;
            let candidates = match columns {
                Some(columns) if !is_few && !columns.is_empty() => self.alike_in(columns, missing, extra),
                None if is_few => self.likeliest_first(missing, extra, key),
                _ => continue,
            };
            let (mut ours, mut theirs) = (vec![false; self.expected_rows], vec![false; self.actual_rows]);
            for (expected, actual) in candidates {
                if !ours[expected] && !theirs[actual] {
                    (ours[expected], theirs[actual]) = (true, true);
                    near.push((expected, actual));
                }
            }
            missing.retain(|&row| !ours[row]);
            extra.retain(|&row| !theirs[row]);
        }
        near.sort_unstable();
        near
    }

    fn alike_in(&self, columns: Range<usize>, missing: &[usize], extra: &[usize]) -> Vec<(usize, usize)> {
        let mut waiting: HashMap<u64, Vec<usize>> = HashMap::new();
        for &row in missing.iter().rev() {
            waiting.entry(self.identity(Side::Expected, row, columns.clone())).or_default().push(row);
        }
        let mut partner = |row| waiting.get_mut(&self.identity(Side::Actual, row, columns.clone()))?.pop();
        extra.iter().filter_map(|&row| Some((partner(row)?, row))).collect()
    }

    /// The pairs that share their key or half of their cells, or that have no rival.
    fn likeliest_first(&self, missing: &[usize], extra: &[usize], key: usize) -> Vec<(usize, usize)> {
        let width = self.columns.len();
        let has_no_rival = missing.len() == 1 && extra.len() == 1 && (width == 1 || self.actual_rows == 1);
        let mut pairs = Vec::new();
        for (&expected, &actual) in missing.iter().flat_map(|row| extra.iter().map(move |other| (row, other))) {
            let agreeing =
                |count| self.columns[..count].iter().filter(|column| column.matches(expected, actual)).count();
            let (shares_key, shared) = (agreeing(key) == key, agreeing(width));
            if shares_key || shared * 2 >= width || has_no_rival {
                pairs.push((Reverse((shares_key, shared)), expected.abs_diff(actual), expected, actual));
            }
        }
        pairs.sort_unstable();
        pairs.into_iter().map(|(.., expected, actual)| (expected, actual)).collect()
    }
}
