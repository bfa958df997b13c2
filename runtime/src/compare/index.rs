//! Finds an actual row that matches an expected one, without looking at most of them.

use super::Comparison;
use super::fingerprint::{Axis, Side, Window};

/// How many rows may fail to match before their node is split.
const PATIENCE: usize = 8;

/// Actual rows, in a k-d tree that grows only where it is searched. Each split halves a node or uses up an axis, so
/// the tree is shallow.
pub enum Index {
    Rows(Vec<u32>),
    /// Each part has the lowest and highest point of its rows on the axis.
    Split {
        axis: usize,
        parts: Vec<(Window, Index)>,
    },
}

/// An expected row to find matches for.
pub struct Query<'a> {
    comparison: &'a Comparison<'a>,
    axes: &'a [Axis],
    row: usize,
    windows: Vec<Window>,
}

impl<'a> Query<'a> {
    pub fn new(comparison: &'a Comparison<'a>, axes: &'a [Axis]) -> Self {
        Self { comparison, axes, row: usize::MAX, windows: Vec::new() }
    }

    pub fn aim(&mut self, row: usize) -> &Self {
        if self.row != row {
            self.row = row;
            self.windows.clear();
            self.windows.extend(self.axes.iter().map(|&axis| self.comparison.window(axis, row)));
        }
        self
    }

    fn point(&self, axis: usize, actual: u32) -> i64 {
        self.comparison.point(self.axes[axis], Side::Actual, actual as usize)
    }

    /// The axis that rules out most of `misses`, if any rules out one.
    fn sharpest_axis(&self, misses: &[u32], turn: usize) -> Option<usize> {
        let ruled_out = |axis: usize| {
            let (low, high) = self.windows[axis];
            misses.iter().filter(|&&row| !(low..=high).contains(&self.point(axis, row))).count()
        };
        // Axes that are equally good take turns.
        let axes = (0..self.axes.len()).map(|axis| (axis + turn) % self.axes.len());
        axes.map(|axis| (ruled_out(axis), axis)).filter(|best| best.0 > 0).max_by_key(|best| best.0).map(|best| best.1)
    }
}

impl Index {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Rows(rows) => rows.is_empty(),
            Self::Split { parts, .. } => parts.is_empty(),
        }
    }

    /// Removes a row that matches, if there is one.
    pub fn take(&mut self, query: &Query<'_>) -> Option<u32> {
        match self {
            Self::Rows(rows) => {
                let count = rows.len();
                for at in (0..count).rev() {
                    if query.comparison.rows_match(query.row, rows[at] as usize) {
                        return Some(rows.swap_remove(at));
                    }
                    if (count - at).is_multiple_of(PATIENCE)
                        && at >= PATIENCE
                        && let Some(axis) = query.sharpest_axis(&rows[at..at + PATIENCE], count.ilog2() as usize)
                    {
                        *self = Self::split(rows, axis, query);
                        return self.take(query);
                    }
                }
                None
            }
            Self::Split { axis, parts } => {
                let (low, high) = query.windows[*axis];
                for (at, ((first, last), part)) in parts.iter_mut().enumerate() {
                    if *first <= high
                        && low <= *last
                        && let Some(row) = part.take(query)
                    {
                        if part.is_empty() {
                            parts.remove(at);
                        }
                        return Some(row);
                    }
                }
                None
            }
        }
    }

    /// The rows below the median, at it, and above it.
    fn split(rows: &[u32], axis: usize, query: &Query<'_>) -> Self {
        let points: Vec<i64> = rows.iter().map(|&row| query.point(axis, row)).collect();
        let median = *points.clone().select_nth_unstable(rows.len() / 2).1;
        let mut parts = [const { ((i64::MAX, i64::MIN), Vec::new()) }; 3];
        for (&row, &point) in rows.iter().zip(&points) {
            let ((first, last), part) = &mut parts[usize::from(point >= median) + usize::from(point > median)];
            (*first, *last) = (point.min(*first), point.max(*last));
            part.push(row);
        }
        let parts = parts.into_iter().filter(|(_, rows)| !rows.is_empty());
        Self::Split { axis, parts: parts.map(|(bounds, rows)| (bounds, Self::Rows(rows))).collect() }
    }
}
