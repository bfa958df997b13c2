//! Grows a matching until it is as large as can be, by passing partners along paths that end at a free row.
//!
//! A round searches from all the expected rows that have no partner at once, breadth first, and visits each row at
//! most once. When a round finds no path, there is none.

use std::collections::VecDeque;

use super::fingerprint::{Axis, Side};
use super::index::{Index, Query};
use super::{Comparison, Matching};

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

impl Comparison<'_> {
    pub(super) fn augment(&self, matching: &mut Matching, axes: &[Axis]) {
        let query = Query::new(self, axes);
        let mut search = Search { free: Index::new(&matching.free(Side::Actual), &query), query };
        for row in matching.free(Side::Expected) {
            if let Some(free) = search.take_free(row as usize) {
                matching.pair(row as usize, free);
            }
        }
        if !matching.can_grow() {
            return;
        }
        search.forget_hopeless(matching);
        let mut all = None;
        while matching.can_grow() && !search.free.is_empty() {
            let unvisited = all.get_or_insert_with(|| Index::new(&matching.candidates(), &search.query));
            unvisited.refill();
            if !search.round(matching, unvisited) {
                break;
            }
        }
    }
}

impl Search<'_> {
    fn take_free(&mut self, expected: usize) -> Option<usize> {
        self.free.take(self.query.aim(expected))
    }

    /// Leaves out the free rows that match no expected row at all. A round would visit every row to find that out.
    fn forget_hopeless(&mut self, matching: &Matching) {
        let mut hopeful = Vec::new();
        for row in matching.expected.clone().filter(|&row| matching.actual_of(row).is_some()) {
            while !self.free.is_empty()
                && let Some(free) = self.take_free(row)
            {
                hopeful.push(free as u32);
            }
        }
        self.free = Index::new(&hopeful, &self.query);
    }

    /// Whether it made any more pairs.
    fn round(&mut self, matching: &mut Matching, unvisited: &mut Index) -> bool {
        let start_at = |(start, row)| Visit { row, wanted_by: None, start };
        let mut visits: Vec<_> = matching.missing().enumerate().map(start_at).collect();
        let (mut is_done, mut queue): (_, VecDeque<_>) = (vec![false; visits.len()], (0..visits.len()).collect());
        while let Some(at) = queue.pop_front().filter(|_| !self.free.is_empty()) {
            let Visit { row, start, .. } = visits[at];
            let wanted = if is_done[start] { None } else { unvisited.take(self.query.aim(row)) };
            let Some(holder) = wanted.and_then(|wanted| matching.expected_of(wanted)) else { continue };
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
