//! Grows a matching until it is as large as can be, by passing partners along paths that end at a free row.
//!
//! A round searches from all the expected rows that have no partner at once, breadth first, and visits each row at
//! most once. When a round finds no path, there is none.

use std::collections::VecDeque;
use std::ops::Range;

use super::fingerprint::{Axis, Side};
use super::index::{Index, Query};
use super::sweep::both;
use super::{Comparison, Matching};

/// Up to this many free rows, it pays to look first for those that match nothing.
const FEW_FREE: usize = 32;

/// An expected row that a search has reached.
#[derive(Clone, Copy)]
struct Visit {
    row: usize,
    /// The visit that wants this row's partner. A search starts at one that has none.
    wanted_by: Option<usize>,
    /// The visit at which the search started.
    start: usize,
}

struct Search<'a> {
    query: Query<'a>,
    /// The actual rows that have no partner.
    free: Index,
}

fn index(rows: impl Iterator<Item = usize>) -> Index {
    Index::Rows(rows.map(|row| row as u32).collect())
}

impl Comparison<'_> {
    /// `line` is an axis on which no expected row is `_`.
    pub(super) fn augment(&self, matching: &mut Matching, axes: &[Axis], line: Option<Axis>) {
        let mut search = Search { query: Query::new(self, axes), free: index(matching.extra()) };
        for row in matching.missing().collect::<Vec<_>>() {
            if let Some(free) = search.take_free(row) {
                matching.pair(row, free);
            }
        }
        while matching.can_grow() && !self.is_hopeless(matching, line.unwrap_or(Axis::Bucket)) && search.round(matching)
        {
        }
    }

    /// Whether the free rows are few and match no expected row at all. A search would go far to find that out.
    fn is_hopeless(&self, matching: &Matching, axis: Axis) -> bool {
        let place = |row| (self.point(axis, Side::Actual, row), row);
        let free: Vec<_> = matching.extra().take(FEW_FREE + 1).map(place).collect();
        let has_match = |row| {
            let (low, high) = self.window(axis, row);
            free.iter().any(|&(point, actual)| (low <= point) & (point <= high) && self.rows_match(row, actual))
        };
        let Range { start, end } = matching.expected;
        let halves = [start..start.midpoint(end), start.midpoint(end)..end];
        free.len() <= FEW_FREE && !both(end - start, halves, &|mut rows| rows.any(has_match)).contains(&true)
    }
}

impl Search<'_> {
    fn take_free(&mut self, expected: usize) -> Option<usize> {
        self.free.take(self.query.aim(expected)).map(|row| row as usize)
    }

    /// Whether it made any more pairs.
    fn round(&mut self, matching: &mut Matching) -> bool {
        let start_at = |(start, row)| Visit { row, wanted_by: None, start };
        let mut visits: Vec<_> = matching.missing().enumerate().map(start_at).collect();
        let (mut is_done, mut queue): (_, VecDeque<_>) = (vec![false; visits.len()], (0..visits.len()).collect());
        let mut unvisited = index(matching.taken());
        while let Some(at) = queue.pop_front().filter(|_| !self.free.is_empty()) {
            let Visit { row, start, .. } = visits[at];
            let wanted = if is_done[start] { None } else { unvisited.take(self.query.aim(row)) };
            let Some(holder) = wanted.and_then(|wanted| matching.expected_of(wanted as usize)) else { continue };
            // A row takes one partner a turn, so that no search takes all of those that others need.
            queue.extend([visits.len(), at]);
            visits.push(Visit { row: holder, wanted_by: Some(at), start });
            if let Some(free) = self.take_free(holder) {
                pass_along(&visits, free, matching);
                is_done[start] = true;
            }
        }
        is_done.contains(&true)
    }
}

/// Gives `partner` to the last visit, its former partner to the visit that wanted it, and so on.
fn pass_along(visits: &[Visit], mut partner: usize, matching: &mut Matching) {
    for visit in std::iter::successors(visits.last(), |visit| visit.wanted_by.map(|at| &visits[at])) {
        let former = matching.actual_of(visit.row);
        matching.pair(visit.row, partner);
        partner = former.unwrap_or(partner);
    }
}
