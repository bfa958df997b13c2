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
#[inline]
pub fn fit(digits: i128, places: u8, kind: &Kind, rounding: Rounding) -> Result<i128, Unfit> {
    let wanted = kind.places();
    let stored = if places <= wanted {
        digits.checked_mul(power_of_ten(wanted - places))
    } else {
        let divisor = power_of_ten(places - wanted);
        if rounding == Rounding::Exact && digits % divisor != 0 {
            return Err(too_fine(digits, places, kind));
        }
        Some(divide_half_even(digits, divisor))
    };
    let in_range = |stored: &i128| match kind {
        Kind::Decimal { precision, .. } => stored.unsigned_abs() < power_of_ten(*precision).unsigned_abs(),
        _ => i64::try_from(*stored).is_ok(),
    };
    stored.filter(in_range).ok_or_else(|| too_large(digits, places, kind))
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

/// The same number with no zeros at the end of its fraction.
#[inline]
pub fn trimmed(mut digits: i128, mut places: u8) -> (i128, u8) {
    for step in [16, 16, 8, 4, 2, 1] {
        // A multiple of 10^n is one of 2^n, which is much cheaper to rule out.
        if places >= step && digits.trailing_zeros() >= u32::from(step) && digits % power_of_ten(step) == 0 {
            digits /= power_of_ten(step);
            places -= step;
        }
    }
    (digits, places)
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
