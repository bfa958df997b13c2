//! When two cells are equal.

use arrow_buffer::i256;

use crate::columns::scaled::power_of_ten;
use crate::columns::{Kind, Reader, Type, Values};

/// How many representable values apart two finite `f64`s may be.
const ULPS: u64 = 4;

/// How far two numbers may be apart and still be equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slack {
    /// As for keys: only `0.0` and `-0.0`, and any two NaNs, are alike.
    None,
    /// An `f64` may be off by four units in the last place.
    Rounding,
    /// Floats and decimals may also be off by `amount`, whose shortest spelling is `digits` × 10^`exponent`.
    Within { amount: f64, digits: i128, exponent: i32 },
}

impl Slack {
    /// `None` unless `amount` is finite and not negative.
    pub fn within(amount: f64) -> Option<Self> {
        let spelling = format!("{:e}", amount.abs());
        let (mantissa, exponent) = spelling.split_once('e').filter(|_| amount >= 0.0)?;
        let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        let digits = mantissa.replace('.', "").parse().ok()?;
        Some(Self::Within { amount, digits, exponent: exponent.parse::<i32>().ok()? - places })
    }

    /// Whether two different values of `kind` can be equal.
    #[inline]
    pub(super) fn loosens(&self, kind: &Kind) -> bool {
        matches!(
            (self, kind),
            (Self::Rounding, Kind::F64) | (Self::Within { .. }, Kind::F32 | Kind::F64 | Kind::Decimal { .. })
        )
    }

    /// Whether it [`loosens`](Self::loosens) anything in `ty`. The keys of a map are always exact.
    pub(super) fn reaches(&self, ty: &Type) -> bool {
        match &ty.kind {
            Kind::Map(entry) => self.reaches(entry.children()[1]),
            kind => self.loosens(kind) || ty.children().into_iter().any(|child| self.reaches(child)),
        }
    }
}

/// Whether `within` means anything for a column of this type.
pub fn takes_tolerance(ty: &Type) -> bool {
    Slack::Within { amount: 0.0, digits: 0, exponent: 0 }.reaches(ty)
}

/// Whether cell `i` of `left` equals cell `j` of `right`. The two types have a common type.
pub fn equal(left: &Reader<'_>, i: usize, right: &Reader<'_>, j: usize, slack: &Slack) -> bool {
    let (left_is_null, right_is_null) = (left.is_null(i), right.is_null(j));
    if left_is_null || right_is_null {
        return left_is_null && right_is_null;
    }
    match (&left.values, &right.values) {
        (Values::Text(a), Values::Text(b)) => a.value(i) == b.value(j),
        (Values::Bytes(a), Values::Bytes(b)) => a.value(i) == b.value(j),
        (Values::Bool(a), Values::Bool(b)) => a.value(i) == b.value(j),
        (Values::F64(a), Values::F64(b)) => doubles_equal(a[i], b[j], slack),
        (Values::F32(a), Values::F32(b)) => singles_equal(a[i], b[j], slack),
        (Values::I64(a), Values::I64(b)) if left.ty.kind.places() == right.ty.kind.places() => a[i] == b[j],
        (Values::I64(_), _) | (Values::I128(_), _) => scaled_equal(left, i, right, j, slack),
        (Values::Struct(a), Values::Struct(b)) => a.iter().zip(b).all(|(a, b)| equal(a, i, b, j, slack)),
        (Values::List { .. }, _) => {
            let ((a, ours), (b, theirs)) = (left.items(i), right.items(j));
            let items_equal = |(i, j)| match left.ty.kind {
                Kind::Map(_) => {
                    let (a, b) = (a.fields(), b.fields());
                    equal(&a[0], i, &b[0], j, &Slack::None) && equal(&a[1], i, &b[1], j, slack)
                }
                _ => equal(a, i, b, j, slack),
            };
            ours.len() == theirs.len() && ours.zip(theirs).all(items_equal)
        }
        _ => left.integer(i) == right.integer(j),
    }
}

#[inline]
fn doubles_equal(a: f64, b: f64, slack: &Slack) -> bool {
    if a == b || !a.is_finite() || !b.is_finite() {
        return a == b || (a.is_nan() && b.is_nan());
    }
    let is_rounding = rank(a).abs_diff(rank(b)) <= ULPS;
    match slack {
        Slack::None => false,
        Slack::Rounding => is_rounding,
        Slack::Within { amount, .. } => is_rounding || is_within(a, b, *amount),
    }
}

fn singles_equal(a: f32, b: f32, slack: &Slack) -> bool {
    let (wide_a, wide_b) = (f64::from(a), f64::from(b));
    match slack {
        Slack::Within { amount, .. } if a.is_finite() && b.is_finite() => {
            // An `f32` is far from the digits that it was written with, so those decide a close call.
            let as_written = |x: f32| x.to_string().parse().unwrap_or(f64::from(x));
            let excess = (wide_a - wide_b).abs() - amount;
            let is_close_call = excess <= f64::from(f32::EPSILON) * wide_a.abs().max(wide_b.abs());
            excess <= 0.0 || (is_close_call && is_within(as_written(a), as_written(b), *amount))
        }
        _ => doubles_equal(wide_a, wide_b, &Slack::None),
    }
}

/// Allows for the rounding of all three numbers from their digits: `1.01 - 1.00` is a little over `0.01`.
fn is_within(a: f64, b: f64, amount: f64) -> bool {
    (a - b).abs() - amount <= 2.0 * f64::EPSILON * a.abs().max(b.abs())
}

/// Numbers the floats in order, with both zeros as one.
#[inline]
pub(super) fn rank(x: f64) -> i64 {
    let magnitude = x.abs().to_bits() as i64;
    if x < 0.0 { -magnitude } else { magnitude }
}

/// Decimals and times, which may have different places. 256 bits hold any 38 digits at any scale.
fn scaled_equal(left: &Reader<'_>, i: usize, right: &Reader<'_>, j: usize, slack: &Slack) -> bool {
    let (a, a_places, b, b_places) = (left.integer(i), left.ty.kind.places(), right.integer(j), right.ty.kind.places());
    if a == b && a_places == b_places {
        return true;
    }
    let places = a_places.max(b_places);
    let widened = |digits, from| i256::from_i128(digits).wrapping_mul(i256::from_i128(power_of_ten(places - from)));
    let distance = widened(a, a_places).wrapping_sub(widened(b, b_places)).wrapping_abs();
    match *slack {
        Slack::Within { digits, exponent, .. } if slack.loosens(&left.ty.kind) => {
            distance <= whole_part(digits, exponent + i32::from(places))
        }
        _ => distance == i256::ZERO,
    }
}

/// `digits` × 10^`exponent`, rounded down, or the largest number if it is too large.
fn whole_part(digits: i128, exponent: i32) -> i256 {
    let power = |exponent: i32| power_of_ten(exponent as u8);
    match exponent {
        ..-38 => i256::ZERO,
        -38..0 => i256::from_i128(digits / power(-exponent)),
        0..=38 => i256::from_i128(digits).wrapping_mul(i256::from_i128(power(exponent))),
        _ => whole_part(digits, exponent - 38).checked_mul(i256::from_i128(power(38))).unwrap_or(i256::MAX),
    }
}
