//! Adds floats with no rounding until the end, so that the order of the values does not matter.

use crate::engine::vectors::widely;
use crate::stream::codec::{Durable, Loader, Saver};

/// The rounded sum of two floats, and what the rounding lost. That is NaN if anything was not finite.
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

const LANES: usize = 8;

/// The high and the low part of the sum of each lane, and how much was lost from them.
#[inline(always)]
fn in_lanes(chunks: &[[f64; LANES]]) -> [[f64; LANES]; 3] {
    let (mut highs, mut lows, mut losses) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
    for chunk in chunks {
        for lane in 0..LANES {
            let (high, lost) = two_sum(highs[lane], chunk[lane]);
            let (low, lost) = two_sum(lows[lane], lost);
            (highs[lane], lows[lane], losses[lane]) = (high, low, losses[lane] + lost.abs());
        }
    }
    [highs, lows, losses]
}

/// The sum is `high + low + rest`. For most data two floats hold it all.
#[derive(Clone, Default)]
pub struct ExactSum {
    high: f64,
    low: f64,
    rest: Option<Box<Rest>>,
}

#[derive(Clone, Default)]
struct Rest {
    small: Expansion,
    /// The values whose sums could overflow, divided by [`SCALE`].
    huge: Expansion,
    /// The sum of the infinities and NaNs.
    special: f64,
}

const fn power_of_two(exponent: u64) -> f64 {
    f64::from_bits((1023 + exponent) << 52)
}

const HUGE: f64 = power_of_two(900);
const SCALE: f64 = power_of_two(100);

/// Floats whose bits do not overlap, from the smallest up.
#[derive(Clone, Default)]
struct Expansion(Vec<f64>);

impl Expansion {
    fn add(&mut self, mut value: f64) {
        self.0.retain_mut(|part| {
            (value, *part) = two_sum(value, *part);
            *part != 0.0
        });
        self.0.push(value);
    }

    fn rounded(&self) -> f64 {
        self.0.iter().fold(0.0, |sum, part| sum + part)
    }
}

impl Rest {
    fn add(&mut self, value: f64) {
        match value.abs() {
            size if size < HUGE => self.small.add(value),
            size if size.is_finite() => self.huge.add(value / SCALE),
            _ => self.special += value,
        }
    }
}

impl ExactSum {
    #[inline(always)]
    pub fn add(&mut self, value: f64) {
        let (high, lost) = two_sum(self.high, value);
        let (low, lost) = two_sum(self.low, lost);
        if lost == 0.0 {
            (self.high, self.low) = (high, low);
        } else {
            self.spill(value);
        }
    }

    /// Keeps several sums side by side, so that no addition waits for the one before it.
    pub fn add_all(&mut self, values: &[f64]) {
        let (chunks, last) = values.as_chunks::<LANES>();
        let [highs, lows, losses] = widely(
            #[inline(always)]
            || in_lanes(chunks),
        );
        let parts: &[&[f64]] =
            if chunks.len() > 1 && losses == [0.0; LANES] { &[&highs, &lows, last] } else { &[values] };
        for part in parts {
            part.iter().for_each(|&value| self.add(value));
        }
    }

    /// Starts again from `value`, so that the values after it are likely to fit.
    #[cold]
    fn spill(&mut self, value: f64) {
        let rest = self.rest.get_or_insert_default();
        if !value.is_finite() {
            return rest.add(value);
        }
        rest.add(std::mem::replace(&mut self.high, value));
        rest.add(std::mem::take(&mut self.low));
    }

    pub fn merge(&mut self, other: &Self) {
        self.add(other.high);
        self.add(other.low);
        if let Some(theirs) = &other.rest {
            let rest = self.rest.get_or_insert_default();
            theirs.small.0.iter().for_each(|&part| rest.small.add(part));
            theirs.huge.0.iter().for_each(|&part| rest.huge.add(part));
            rest.special += theirs.special;
        }
    }

    /// The sum divided by `divisor`, which is infinite only if that quotient is too large.
    pub fn divided_by(&self, divisor: f64) -> f64 {
        if self.rest.is_none() && (self.high + self.low).is_finite() {
            return (self.high + self.low) / divisor;
        }
        let mut rest = self.rest.clone().unwrap_or_default();
        rest.add(self.high);
        rest.add(self.low);
        let Rest { mut small, mut huge, special } = *rest;
        if !special.is_finite() {
            special
        } else if huge.rounded().abs() < HUGE {
            huge.0.iter().for_each(|part| small.add(part * SCALE));
            small.rounded() / divisor
        } else {
            small.0.iter().for_each(|part| huge.add(part / SCALE));
            huge.rounded() / divisor * SCALE
        }
    }
}

impl Durable for ExactSum {
    fn save(&self, saver: &mut Saver) {
        saver.float(self.high);
        saver.float(self.low);
        saver.number(self.rest.is_some());
        if let Some(rest) = &self.rest {
            saver.list(rest.small.0.iter().copied(), Saver::float);
            saver.list(rest.huge.0.iter().copied(), Saver::float);
            saver.float(rest.special);
        }
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        (self.high, self.low) = (loader.float()?, loader.float()?);
        if loader.flag()? {
            let (small, huge) = (Expansion(loader.list(Loader::float)?), Expansion(loader.list(Loader::float)?));
            self.rest = Some(Box::new(Rest { small, huge, special: loader.float()? }));
        }
        Some(())
    }
}
