//! Finds an actual row that matches an expected one, without looking at most of them.

use super::Comparison;
use super::fingerprint::{Axis, Side, Window};

/// How many rows may fail to match before their node is split.
const PATIENCE: usize = 16;

/// Actual rows, in a k-d tree that grows only where it is searched. Each split halves a node or uses up an axis, so
/// the tree is shallow.
pub struct Index {
    /// A record for each row: the row, and then its point on each axis. Those of a node stand together.
    records: Vec<i64>,
    width: usize,
    /// The root first.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    /// Its records.
    start: usize,
    end: usize,
    /// How many of them have not been taken. In a leaf, those come first.
    left: usize,
    /// The lowest and highest point of its rows on the axis of its parent.
    bounds: Window,
    axis: usize,
    /// The first of its three children, or 0 in a leaf.
    children: usize,
}

impl Node {
    fn leaf(start: usize, end: usize, left: usize, bounds: Window) -> Self {
        Self { start, end, left, bounds, axis: 0, children: 0 }
    }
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

    #[inline]
    fn admits(&self, axis: usize, record: &[i64]) -> bool {
        (self.windows[axis].0 <= record[1 + axis]) & (record[1 + axis] <= self.windows[axis].1)
    }

    #[inline]
    fn matches(&self, record: &[i64]) -> bool {
        let mut is_inside = true;
        for axis in 0..self.windows.len() {
            is_inside &= self.admits(axis, record);
        }
        is_inside && self.comparison.rows_match(self.row, record[0] as usize)
    }

    /// The axis that rules out most of the records `misses`, if any rules out one.
    fn sharpest_axis(&self, misses: &[i64], turn: usize) -> Option<usize> {
        let (mut sharpest, mut most) = (None, 0);
        for nth in 0..self.axes.len() {
            // Axes that are equally good take turns.
            let axis = (nth + turn) % self.axes.len();
            let ruled_out = misses.chunks(1 + self.axes.len()).filter(|record| !self.admits(axis, record)).count();
            if ruled_out > most {
                (sharpest, most) = (Some(axis), ruled_out);
            }
        }
        sharpest
    }
}

impl Index {
    pub fn new(rows: &[u32], query: &Query<'_>) -> Self {
        let width = 1 + query.axes.len();
        let mut records = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            records.push(row.into());
            for &axis in query.axes {
                records.push(query.comparison.point(axis, Side::Actual, row as usize));
            }
        }
        Self { records, width, nodes: vec![Node::leaf(0, rows.len(), rows.len(), (0, 0))] }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes[0].left == 0
    }

    /// Puts back every row that has been taken.
    pub fn refill(&mut self) {
        for node in &mut self.nodes {
            node.left = node.end - node.start;
        }
    }

    /// Takes out a row that matches, if there is one.
    pub fn take(&mut self, query: &Query<'_>) -> Option<usize> {
        self.take_under(0, query)
    }

    fn take_under(&mut self, node: usize, query: &Query<'_>) -> Option<usize> {
        let mut found = None;
        if self.nodes[node].children == 0 {
            found = self.take_in_leaf(node, query);
        }
        let Node { axis, children, .. } = self.nodes[node];
        if children != 0 {
            let (low, high) = query.windows[axis];
            for child in children..children + 3 {
                let Node { left, bounds: (first, last), .. } = self.nodes[child];
                if found.is_none() && left > 0 && first <= high && low <= last {
                    found = self.take_under(child, query);
                }
            }
        }
        self.nodes[node].left -= usize::from(found.is_some());
        found
    }

    /// Gives up and splits the leaf if many rows do not match.
    fn take_in_leaf(&mut self, node: usize, query: &Query<'_>) -> Option<usize> {
        let (Node { start, left, .. }, width) = (self.nodes[node], self.width);
        let records = &mut self.records[start * width..(start + left) * width];
        for at in (0..left).rev() {
            if query.matches(&records[at * width..][..width]) {
                let row = records[at * width] as usize;
                for word in 0..width {
                    records.swap(at * width + word, (left - 1) * width + word);
                }
                return Some(row);
            }
            if (left - at).is_multiple_of(PATIENCE)
                && at >= PATIENCE / 2
                && let Some(axis) =
                    query.sharpest_axis(&records[at * width..][..PATIENCE * width], left.ilog2() as usize)
            {
                self.split(node, axis);
                return None;
            }
        }
        None
    }

    /// Into the rows below the median of those that are left, at it, and above it.
    fn split(&mut self, node: usize, axis: usize) {
        let (Node { start, end, left, .. }, width) = (self.nodes[node], self.width);
        let records = self.records[start * width..end * width].to_vec();
        let mut points: Vec<i64> = records.chunks(width).take(left).map(|record| record[1 + axis]).collect();
        let median = *points.select_nth_unstable(left / 2).1;
        let part_of = |record: &[i64]| usize::from(record[1 + axis] >= median) + usize::from(record[1 + axis] > median);
        let mut sizes = [0; 3];
        records.chunks(width).for_each(|record| sizes[part_of(record)] += 1);
        let starts = [start, start + sizes[0], end - sizes[2]];
        let mut parts = starts.map(|start| Node::leaf(start, start, 0, (i64::MAX, i64::MIN)));
        for (at, record) in records.chunks(width).enumerate() {
            let (part, point) = (&mut parts[part_of(record)], record[1 + axis]);
            self.records[part.end * width..][..width].copy_from_slice(record);
            (part.end, part.left) = (part.end + 1, part.left + usize::from(at < left));
            part.bounds = (point.min(part.bounds.0), point.max(part.bounds.1));
        }
        (self.nodes[node].axis, self.nodes[node].children) = (axis, self.nodes.len());
        self.nodes.extend(parts);
    }
}
