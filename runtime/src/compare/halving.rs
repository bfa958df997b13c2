//! Pairs most rows that have several numbers with a tolerance: halves both tables along one number after another, and
//! matches the small parts in full.
//!
//! Both halves of both tables get the same number of rows, so a row that is left over has a free row nearby, and its
//! augmenting path is short. Pairing greedily would leave the free rows of the two tables far apart.

use super::fingerprint::{Axis, Side};
use super::matching::NOBODY;
use super::sweep::{Item, Part, both, next_bucket};
use super::{Comparison, Matching};

/// The most rows of one table in a part that is matched in full. Each is a bit of a `u64`.
const SMALL: usize = 64;
/// How many rows are looked at to choose the number to halve along.
const SAMPLE: usize = 16;
/// One tolerance, and a little for the rounding of the division by it.
const REACH: f64 = 1.000_001;

/// The low half is a position among the free rows of one table.
fn item(key: i32, position: usize) -> Item {
    i64::from(key) << 32 | position as i64
}

fn key(item: Item) -> i32 {
    (item >> 32) as i32
}

fn position(item: Item) -> usize {
    item as u32 as usize
}

/// The free rows of one table.
struct Points {
    rows: Vec<u32>,
    /// The `width` numbers of each row, in tolerances.
    numbers: Vec<f64>,
    width: usize,
}

impl Points {
    #[inline]
    fn number(&self, item: Item, axis: usize) -> f64 {
        self.numbers[position(item) * self.width + axis]
    }

    /// The axis along which `items` are spread the widest.
    fn widest_axis(&self, items: &[Item]) -> usize {
        let (mut widest, mut most) = (0, 0.0);
        for axis in 0..self.width {
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            for nth in 0..SAMPLE {
                let number = self.number(items[nth * items.len() / SAMPLE], axis);
                (low, high) = (low.min(number), high.max(number));
            }
            if high - low > most {
                (widest, most) = (axis, high - low);
            }
        }
        widest
    }

    /// Keys `items` by their distance from `origin`, for which an `f32` is precise enough.
    fn key_along(&self, items: &mut [Item], axis: usize, origin: f64) {
        for entry in items {
            let bits = ((self.number(*entry, axis) - origin) as f32).to_bits() as i32;
            *entry = item(if bits < 0 { bits ^ i32::MAX } else { bits }, position(*entry));
        }
    }
}

impl Comparison<'_> {
    /// A halving parts some rows from their only match. Among the fewer rows of the next round, it seldom does again.
    pub(super) fn pair_by_halving(&self, matching: &mut Matching, axes: &[Axis]) {
        let mut free = matching.missing().count();
        while matching.can_grow() {
            let proposed = self.propose(matching, axes, free);
            self.accept(matching, proposed);
            let before = std::mem::replace(&mut free, matching.missing().count());
            if free >= before - before / 4 {
                break;
            }
        }
    }

    /// The free rows of one side, and their items in the order of what must be exact.
    fn points(&self, matching: &Matching, axes: &[Axis], side: Side) -> (Points, Vec<Item>) {
        let (rows, tolerances): (_, Vec<_>) =
            (matching.free(side), axes.iter().filter_map(|axis| axis.tolerance()).collect());
        let (mut numbers, mut items) =
            (Vec::with_capacity(rows.len() * tolerances.len()), Vec::with_capacity(rows.len()));
        for &row in &rows {
            items.push(item(self.neighbourhood(axes, side, row as usize) as i32, items.len()));
            for &(column, nth, amount) in &tolerances {
                numbers.push(self.number(side, row as usize, column, nth) / amount);
            }
        }
        items.sort_unstable();
        (Points { rows, numbers, width: tolerances.len() }, items)
    }

    fn propose(&self, matching: &Matching, axes: &[Axis], free: usize) -> Vec<u32> {
        let mut sides = both(free, [Side::Expected, Side::Actual], &|side| self.points(matching, axes, side));
        let ((ours, mut expected), (theirs, mut actual)) = (sides.remove(0), sides.remove(0));
        let (points, mut rest) = ([&ours, &theirs], [&mut expected[..], &mut actual[..]]);
        let pairs_in = |mut parts: Vec<Part<'_>>| {
            let mut pairs = Vec::new();
            while let Some(part) = parts.pop() {
                match (part[0].len(), part[1].len()) {
                    (0, _) | (_, 0) => {}
                    (..=SMALL, ..=SMALL) => match_small(points, &part, &mut pairs),
                    _ => parts.extend(halve(points, part)),
                }
            }
            pairs
        };
        let mut proposed = vec![NOBODY; matching.expected.len()];
        let mut propose = |expected, actual| {
            proposed[ours.rows[position(expected)] as usize - matching.expected.start] = theirs.rows[position(actual)];
        };
        let mut shares = [Vec::new(), Vec::new()];
        while let Some(bucket) = next_bucket(&mut rest, 32) {
            match bucket {
                [[expected], [actual]] => propose(*expected, *actual),
                // Each thread gets one half of each large bucket, and every other small one.
                part if part[0].len() > SMALL => {
                    let [front, back] = halve(points, part);
                    shares[0].push(front);
                    shares[1].push(back);
                }
                part => shares[key(part[0][0]) as usize % 2].push(part),
            }
        }
        for (expected, actual) in both(free, shares, &pairs_in).into_iter().flatten() {
            propose(expected, actual);
        }
        proposed
    }
}

/// Cuts the larger side at its median. The other is cut at its own if it is about as large, and otherwise at that one.
fn halve<'a>(points: [&Points; 2], part: Part<'a>) -> [Part<'a>; 2] {
    let large = usize::from(part[1].len() > part[0].len());
    let small = 1 - large;
    let axis = points[large].widest_axis(part[large]);
    let origin = points[large].number(part[large][0], axis);
    let mut cuts = [part[0].len() / 2, part[1].len() / 2];
    for side in [large, small] {
        points[side].key_along(part[side], axis, origin);
        if side == small && part[small].len() < part[large].len() - part[large].len() / 16 {
            let median = key(part[large][cuts[large]]);
            cuts[small] = part[small].iter().filter(|&&item| key(item) < median).count();
        }
        if cuts[side] < part[side].len() {
            part[side].select_nth_unstable(cuts[side]);
        }
    }
    let [expected, actual] = part;
    let (expected, actual) = (expected.split_at_mut(cuts[0]), actual.split_at_mut(cuts[1]));
    [[expected.0, actual.0], [expected.1, actual.1]]
}

/// A matching of at most `SMALL` rows a side, in which a set of actual rows is a `u64`.
struct Small {
    /// For each expected row.
    near: [u64; SMALL],
    free: u64,
    /// For each actual row that is not free.
    holders: [usize; SMALL],
}

impl Small {
    /// Finds a partner for `row`, moving others to the `unseen` rows if it must.
    fn place(&mut self, row: usize, unseen: &mut u64) -> bool {
        loop {
            let (free, taken) = (self.near[row] & self.free, self.near[row] & *unseen);
            if free | taken == 0 {
                return false;
            }
            let partner = if free == 0 { taken } else { free }.trailing_zeros() as usize;
            *unseen &= !(1 << partner);
            if free != 0 || self.place(self.holders[partner], unseen) {
                (self.holders[partner], self.free) = (row, self.free & !(1 << partner));
                return true;
            }
        }
    }
}

fn match_small([ours, theirs]: [&Points; 2], [expected, actual]: &Part<'_>, pairs: &mut Vec<(Item, Item)>) {
    let all = u64::MAX >> (SMALL - actual.len());
    let mut small = Small { near: [all; SMALL], free: all, holders: [0; SMALL] };
    let mut numbers = [0.0; SMALL];
    for axis in 0..ours.width {
        for at in 0..actual.len() {
            numbers[at] = theirs.number(actual[at], axis);
        }
        for row in 0..expected.len() {
            let (number, mut near) = (ours.number(expected[row], axis), 0);
            for (at, other) in numbers[..actual.len()].iter().enumerate() {
                near |= u64::from((number - other).abs() <= REACH) << at;
            }
            small.near[row] &= near;
        }
    }
    for row in 0..expected.len() {
        small.place(row, &mut { all });
    }
    for at in 0..actual.len() {
        if small.free >> at & 1 == 0 {
            pairs.push((expected[small.holders[at]], actual[at]));
        }
    }
}
