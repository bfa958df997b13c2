//! Decimals and times are both integers with a fixed number of places. This is their arithmetic.

use super::{Kind, Rounding, TimeUnit, Unfit};

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// Ten to the power of `exponent`, which is at most 38.
#[inline]
pub fn power_of_ten(exponent: u8) -> i128 {
    POWERS_OF_TEN[usize::from(exponent)]
}

/// `dividend / divisor` for a positive divisor, rounded half to even.
pub fn divide_half_even(dividend: i128, divisor: i128) -> i128 {
    let (floor, below) = (dividend.div_euclid(divisor), dividend.rem_euclid(divisor));
    let above = divisor - below;
    floor + i128::from(below > above || (below == above && floor % 2 != 0))
}

/// `digits`, of which `places` are a fraction, as a column of `kind` (a decimal or a time) stores it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fit(digits: i128, places: u8, kind: &Kind, rounding: Rounding) -> Result<i128, Unfit> {
    let wanted = kind.places();
    let stored = if places == wanted {
        Some(digits)
    } else if places > wanted {
        Some(shortened(digits, places, kind, rounding)?)
    } else if wanted - places <= 18 && digits as i64 as i128 == digits {
        // Two 64-bit factors cannot overflow, and checking for that is slow.
        Some((digits as i64 as i128).wrapping_mul(power_of_ten(wanted - places) as i64 as i128))
    } else {
        digits.checked_mul(power_of_ten(wanted - places))
    };
    let in_range = |stored: &i128| match kind {
        Kind::Decimal { precision, .. } => stored.unsigned_abs() < power_of_ten(*precision).unsigned_abs(),
        _ => i64::try_from(*stored).is_ok(),
    };
    stored.filter(in_range).ok_or_else(|| too_large(digits, places, kind))
}

/// `digits` with only the places that `kind` has.
fn shortened(digits: i128, places: u8, kind: &Kind, rounding: Rounding) -> Result<i128, Unfit> {
    let divisor = power_of_ten(places - kind.places());
    if rounding == Rounding::Exact && digits % divisor != 0 {
        return Err(too_fine(digits, places, kind));
    }
    Ok(divide_half_even(digits, divisor))
}

#[cold]
fn too_fine(digits: i128, places: u8, kind: &Kind) -> Unfit {
    Unfit(match kind {
        Kind::Decimal { scale, .. } => format!(
            "{} has more than the column's {scale} decimal places; round it, or give the column more with \
             `#[schema(decimal(digits, places))]`",
            text(digits, places)
        ),
        _ => "the time is finer than a microsecond; round it, or put `#[schema(nanos)]` before the column".into(),
    })
}

#[cold]
fn too_large(digits: i128, places: u8, kind: &Kind) -> Unfit {
    Unfit(match kind {
        Kind::Decimal { precision, scale } => {
            format!("overflow: {} does not fit in decimal({precision}, {scale})", text(digits, places))
        }
        Kind::TimeDelta(_) => format!("overflow: {} seconds is too long for the column", text(digits, places)),
        Kind::Timestamp(TimeUnit::Nanos) | Kind::NaiveDateTime(TimeUnit::Nanos) => {
            "overflow: a column of nanoseconds holds only the years 1678 to 2261".into()
        }
        _ => "overflow: the time is too far from 1970".into(),
    })
}

/// Divides by a power of ten, where that leaves no remainder, with one multiplication.
#[derive(Clone, Copy)]
struct Zeros {
    count: u8,
    /// Of five to the power of `count`, modulo 2¹²⁸. Followed by a rotation, it takes the multiples of the power of
    /// ten, and only them, to `..=most`.
    inverse: u128,
    most: u128,
}

impl Zeros {
    const fn new(count: u8) -> Self {
        const INVERSE_OF_FIVE: u128 = u128::MAX / 5 * 4 + 1;
        Self { count, inverse: INVERSE_OF_FIVE.wrapping_pow(count as u32), most: u128::MAX / 10_u128.pow(count as u32) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cut(self, (size, places): (u128, u8)) -> (u128, u8) {
        let quotient = size.wrapping_mul(self.inverse).rotate_right(self.count as u32);
        let is_exact = (places >= self.count) & (quotient <= self.most);
        std::hint::select_unpredictable(is_exact, (quotient, places.wrapping_sub(self.count)), (size, places))
    }

    /// As `cut` in 64 bits, for a number that has enough places.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cut_short(self, (size, places): (u64, u8)) -> (u64, u8) {
        let quotient = size.wrapping_mul(self.inverse as u64).rotate_right(self.count as u32);
        let is_exact = quotient <= (self.most >> 64) as u64;
        std::hint::select_unpredictable(is_exact, (quotient, places.wrapping_sub(self.count)), (size, places))
    }
}

/// As [`trimmed`] for a `size` with 18 places, if it needs at most 7 of them and then fits in 64 bits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn trimmed_short(size: u128) -> Option<(u64, u8)> {
    let short = ((size >> 11) as u64).wrapping_mul(const { Zeros::new(11).inverse as u64 });
    if (short as u128).wrapping_mul(100_000_000_000) != size {
        return None;
    }
    let number = const { Zeros::new(4) }.cut_short((short, 7));
    Some(const { Zeros::new(1) }.cut_short(const { Zeros::new(2) }.cut_short(number)))
}

/// The same number with no zeros at the end of its fraction.
pub fn trimmed(digits: i128, places: u8) -> (i128, u8) {
    let mut number = (digits.unsigned_abs(), places);
    while number.1 >= 16 {
        let shorter = const { Zeros::new(16) }.cut(number);
        if shorter.1 == number.1 {
            break;
        }
        number = shorter;
    }
    if number.1 >= 4 {
        number = const { Zeros::new(4) }.cut(const { Zeros::new(8) }.cut(number));
    }
    let (size, places) = const { Zeros::new(1) }.cut(const { Zeros::new(2) }.cut(number));
    (if digits < 0 { (size as i128).wrapping_neg() } else { size as i128 }, places)
}

/// The number as it is written, with all of its `places`.
pub fn text(digits: i128, places: u8) -> String {
    let sign = if digits < 0 { "-" } else { "" };
    let padded = format!("{:0width$}", digits.unsigned_abs(), width = usize::from(places) + 1);
    let (whole, fraction) = padded.split_at(padded.len() - usize::from(places));
    format!("{sign}{whole}{}{fraction}", if places == 0 { "" } else { "." })
}

/// The digits and places of a number such as `-19.99` or `1.5e3`, if 38 digits hold it exactly.
pub fn parse(number: &str) -> Option<(i128, u8)> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let places = i32::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
    let magnitude = u8::try_from(places.unsigned_abs()).ok().filter(|&places| places <= Kind::MAX_PRECISION)?;
    if places >= 0 { Some((digits, magnitude)) } else { Some((digits.checked_mul(power_of_ten(magnitude))?, 0)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_takes_every_zero_of_the_fraction_and_no_other() {
        for digits in [1, -7, 25, 4096, -999_999_999_999] {
            for (zeros, places) in (0..=26).flat_map(|zeros| (0..=38).map(move |places| (zeros, places))) {
                let cut = zeros.min(places);
                let expected = (digits * power_of_ten(zeros - cut), places - cut);
                assert_eq!(trimmed(digits * power_of_ten(zeros), places), expected);
            }
        }
        assert_eq!(trimmed(0, 38), (0, 0));
    }
}
