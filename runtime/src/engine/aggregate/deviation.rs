//! `stddev`, from sums of the distances to one of the values.
//!
//! The sums have twice a float's digits, so which value that was, and the order of the rest, are lost in rounding.

use std::ops::{Add, Mul, Sub};

use arrow_array::ArrayRef;

use super::exact_sum::two_sum;
use super::numbers::float_column;
use super::reduction::{Accumulator, Fault};
use crate::columns::scaled::power_of_ten;
use crate::columns::{Batch, Kind, Reader, Type};
use crate::engine::arrays::{floats, wide_integers};
use crate::stream::codec::{Durable, Loader, Saver};

/// A float, and what rounding to it lost.
#[derive(Clone, Copy, Default)]
struct Wide(f64, f64);

impl Wide {
    #[inline(always)]
    fn new(high: f64, low: f64) -> Self {
        let (high, low) = two_sum(high, low);
        Self(high, low)
    }

    fn of_integer(value: i128) -> Self {
        const BITS: u32 = 43;
        let low_bits = |value: i128| (value as i64 & ((1 << BITS) - 1)) as f64;
        let step = (1u64 << BITS) as f64;
        let upper = Self::new((value >> (2 * BITS)) as i64 as f64 * step, low_bits(value >> BITS));
        upper.scaled(step) + Self(low_bits(value), 0.0)
    }

    /// Times a power of two.
    #[inline(always)]
    fn scaled(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (high, lost) = two_sum(self.0, other.0);
        Self::new(high, lost + (self.1 + other.1))
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.add(other.scaled(-1.0))
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        Self(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

#[derive(Clone)]
struct Moments {
    count: u32,
    /// The power of two that brings the largest value below 2, so that no square overflows or vanishes. The other
    /// fields are of values that were multiplied by it.
    scale: f64,
    origin: Wide,
    distances: Wide,
    squares: Wide,
}

impl Moments {
    const EMPTY: Self = {
        let zero = Wide(0.0, 0.0);
        Self { count: 0, scale: 1.0 / f64::MIN_POSITIVE, origin: zero, distances: zero, squares: zero }
    };

    #[cold]
    fn rescale(&mut self, scale: f64) {
        let factor = scale / self.scale;
        self.scale = scale;
        self.origin = self.origin.scaled(factor);
        self.distances = self.distances.scaled(factor);
        self.squares = self.squares.scaled(factor).scaled(factor);
    }

    /// An infinity or a NaN makes the sums NaN.
    #[inline(always)]
    fn add(&mut self, value: Wide) {
        if (value.0 * self.scale).abs() >= 2.0 {
            let exponent_only = f64::from_bits(value.0.to_bits() & f64::INFINITY.to_bits());
            self.rescale(1.0 / exponent_only);
        }
        let value = value.scaled(self.scale);
        if self.count == 0 {
            self.origin = value;
        }
        let distance = value - self.origin;
        self.distances = self.distances + distance;
        self.squares = self.squares + distance * distance;
        self.count += 1;
    }

    fn merge(&mut self, mut other: Self) {
        if self.count == 0 {
            *self = other;
            return;
        }
        self.rescale(self.scale.min(other.scale));
        other.rescale(self.scale);
        let shift = other.origin - self.origin;
        let shifted = other.distances + shift * Wide(other.count.into(), 0.0);
        self.squares = self.squares + other.squares + shift * (other.distances + shifted);
        self.distances = self.distances + shifted;
        self.count += other.count;
    }

    fn deviation(&self) -> Option<f64> {
        let count = f64::from(self.count);
        let spread = self.squares * Wide(count, 0.0) - self.distances * self.distances;
        (self.count > 1).then(|| (spread.0 / (count * (count - 1.0))).sqrt() / self.scale)
    }
}

pub struct Deviations<'a> {
    ty: &'a Type,
    moments: Vec<Moments>,
}

impl<'a> Deviations<'a> {
    pub fn new(ty: &'a Type) -> Self {
        Self { ty, moments: Vec::new() }
    }

    #[cfg(feature = "files")]
    pub fn slot(&mut self, slot: usize) -> &mut dyn Durable {
        &mut self.moments[slot]
    }

    fn add(&mut self, values: impl Iterator<Item = Wide>, slots: &[u32]) {
        for (value, &slot) in values.zip(slots) {
            if let Some(moments) = self.moments.get_mut(slot as usize) {
                moments.add(value);
            }
        }
    }
}

impl Accumulator for Deviations<'_> {
    fn grow(&mut self, count: usize) {
        self.moments.resize(count, Moments::EMPTY);
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        let column = Reader::new(&batch.columns[column], self.ty);
        if self.ty.kind.is_float() {
            self.add(floats(&column).iter().map(|&value| Wide(value, 0.0)), slots);
        } else {
            self.add(wide_integers(&column).iter().map(|&value| Wide::of_integer(value)), slots);
        }
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        later.moments.into_iter().zip(slots).for_each(|(theirs, &slot)| self.moments[slot as usize].merge(theirs));
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        let unit = power_of_ten(self.ty.kind.places()) as f64;
        let mut deviation = |row: usize| Some(self.moments[slots[row] as usize].deviation()? / unit);
        Ok(float_column(&Kind::F64, slots.len(), &mut deviation))
    }
}

impl Durable for Moments {
    fn save(&self, saver: &mut Saver) {
        let &Self { count, scale, origin, distances, squares } = self;
        saver.number(count);
        let floats = [scale, origin.0, origin.1, distances.0, distances.1, squares.0, squares.1];
        floats.into_iter().for_each(|float| saver.float(float));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let (count, scale) = (loader.number()?, loader.float()?);
        let mut wide = || Some(Wide(loader.float()?, loader.float()?));
        *self = Self { count, scale, origin: wide()?, distances: wide()?, squares: wide()? };
        Some(())
    }
}

impl Durable for Deviations<'_> {
    fn save(&self, saver: &mut Saver) {
        self.moments.iter().for_each(|moments| moments.save(saver));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.moments.iter_mut().try_for_each(|moments| moments.load(loader))
    }
}
