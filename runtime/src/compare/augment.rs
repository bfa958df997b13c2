//! Grows a matching until it is as large as can be, by passing partners along paths that end at a free row.
//!
//! This is Pothen and Fan's search: depth first, looking ahead for a free row, with each row visited once in a round.

use hashbrown::HashMap;

use super::fingerprint::{Axis, Side};
use super::index::{Index, Query};
use super::{Comparison, Matching};

struct Round<'a> {
    comparison: &'a Comparison<'a>,
    query: Query<'a>,
    free: Index,
    /// The actual rows that have a partner and that this round has not visited.
    unvisited: Index,
    /// Expected rows that are being searched from or led nowhere, by their hash. Their twins can do no better.
    tried: HashMap<u64, usize>,
}

impl Comparison<'_> {
    pub(super) fn augment(&self, matching: &mut Matching, axes: &[Axis]) {
        let index = |rows: &mut dyn Iterator<Item = usize>| Index::Rows(rows.map(|row| row as u32).collect());
        let (query, free) = (Query::new(self, axes), index(&mut matching.extra()));
        let mut round = Round { comparison: self, query, free, unvisited: Index::Rows(vec![]), tried: HashMap::new() };
        let mut missing: Vec<usize> = matching.missing().collect();
        missing.retain(|&row| round.take_free(row).map(|free| matching.pair(row, free)).is_none());
        while !missing.is_empty() && !round.free.is_empty() {
            round.unvisited = index(&mut matching.taken());
            round.tried.clear();
            let before = missing.len();
            missing.retain(|&row| round.free.is_empty() || !round.search(row, matching));
            if missing.len() == before {
                break;
            }
            missing.reverse();
        }
    }
}

impl Round<'_> {
    fn take_free(&mut self, expected: usize) -> Option<usize> {
        self.free.take(self.query.aim(expected)).map(|row| row as usize)
    }

    fn hash(&self, expected: usize) -> u64 {
        self.comparison.row_identity(Side::Expected, expected)
    }

    /// Whether no twin of this row has been tried.
    fn is_new(&mut self, expected: usize) -> bool {
        let twin = self.tried.insert(self.hash(expected), expected);
        twin.is_none_or(|twin| !self.comparison.are_twins(twin, expected))
    }

    /// Finds a partner for `start`, if others can make way.
    fn search(&mut self, start: usize, matching: &mut Matching) -> bool {
        // Each row wants the partner of the next.
        let mut path = if self.is_new(start) { vec![start] } else { Vec::new() };
        while let Some(&last) = path.last() {
            let Some(wanted) = self.unvisited.take(self.query.aim(last)) else {
                path.pop();
                continue;
            };
            let Some(holder) = matching.expected_of(wanted as usize).filter(|&holder| self.is_new(holder)) else {
                continue;
            };
            path.push(holder);
            if let Some(mut partner) = self.take_free(holder) {
                for &row in path.iter().rev() {
                    let former = matching.actual_of(row);
                    matching.pair(row, partner);
                    partner = former.unwrap_or(partner);
                    self.tried.remove(&self.hash(row));
                }
                return true;
            }
        }
        false
    }
}
