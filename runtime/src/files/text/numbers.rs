//! Reads numbers, with either decimal mark and with separators between thousands.

use super::column::{Column, Context};
use super::convention::Reading;
use super::fault::Fault;
use crate::columns::{Builder, Kind, Store, scaled};

#[inline]
pub fn push(column: &Column, text: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
    match short(text) {
        Some(number) if number.1 == 0 || column.convention.takes_points(context) => {
            store(column, text, text, Some(number), builder)
        }
        _ => push_spelled(column, text, builder, context),
    }
}

/// Adds a number of JSON, whose decimal mark is always the point.
pub fn push_plain(column: &Column, text: &str, builder: &mut Builder) -> Result<(), Fault> {
    store(column, text, text, short(text), builder)
}

/// The digits and places of a number such as `-19.99`, unless it is longer than 19 characters.
#[inline]
fn short(text: &str) -> Option<(i128, u8)> {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    if !(1..=19).contains(&unsigned.len()) {
        return None;
    }
    let (mut digits, mut places) = (0_u64, 0);
    for (index, &byte) in unsigned.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            b'.' if places == 0 && index + 1 < unsigned.len() => places = (unsigned.len() - index - 1) as u8,
            _ => return None,
        }
    }
    Some((if unsigned.len() < text.len() { -i128::from(digits) } else { digits.into() }, places))
}

/// The digits and places of a number with a point, an exponent or neither, if 38 digits hold it.
pub fn exact(plain: &str) -> Option<(i128, u8)> {
    short(plain).or_else(|| {
        let is_padded = plain.contains('.') && !plain.contains(['e', 'E']);
        scaled::parse(plain).or_else(|| scaled::parse(is_padded.then(|| plain.trim_end_matches('0'))?))
    })
}

fn push_spelled(column: &Column, text: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
    let word = text.strip_prefix(['-', '+']).unwrap_or(text);
    if column.ty.kind.is_float() && ["nan", "inf", "infinity"].iter().any(|name| word.eq_ignore_ascii_case(name)) {
        return store(column, text, text, None, builder);
    }
    let mut is_spelled_with = |mark| respell(text, mark, &mut context.scratch).is_some();
    let reading = match (is_spelled_with(Reading::Point), is_spelled_with(Reading::Comma)) {
        (false, false) => return Err(column.refuse(text, "")),
        (true, true) if !text.contains(['.', ',']) => Some(Reading::Point),
        (true, true) => settle(column, text, context)?,
        (has_point, _) => {
            let reading = if has_point { Reading::Point } else { Reading::Comma };
            column.convention.witness(reading, text, context)?;
            Some(reading)
        }
    };
    match reading.and_then(|mark| respell(text, mark, &mut context.scratch)) {
        Some(()) => store(column, text, &context.scratch, short(&context.scratch), builder),
        None => {
            builder.push_default();
            Ok(())
        }
    }
}

/// The decimal mark of a number such as `1,200` or `1.200`.
fn settle(column: &Column, text: &str, context: &Context<'_>) -> Result<Option<Reading>, Fault> {
    let (local, thousands) = if context.has_semicolons { (Reading::Comma, '.') } else { (Reading::Point, ',') };
    let is_integer = column.ty.kind.is_signed() || column.ty.kind.is_unsigned();
    // Read the other way it would be a fraction, which the column cannot hold.
    if is_integer && text.split_once(thousands).is_some_and(|(_, group)| !group.starts_with("000")) {
        column.convention.witness(local, text, context)?;
        return Ok(Some(local));
    }
    column.convention.choose(text, Reading::Point, !context.has_semicolons && text.contains('.'), context)
}

/// Writes `text` to `plain` as Rust would, if it is a number with the decimal mark `mark`.
fn respell(text: &str, mark: Reading, plain: &mut String) -> Option<()> {
    const MINUS: [char; 2] = ['-', '\u{2212}'];
    let (mark, other) = if mark == Reading::Point { ('.', ',') } else { (',', '.') };
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    let negated = text.strip_prefix(MINUS).or_else(|| text.strip_suffix(MINUS)).or_else(bracketed);
    let unsigned = negated.or(text.strip_prefix('+')).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_exponent = exponent.is_empty() || exponent[1..].parse::<i16>().is_ok();
    (is_digits(fraction) && is_exponent && whole.len() + fraction.len() > 0).then_some(())?;
    plain.clear();
    plain.push_str(if negated.is_some() { "-" } else { "" });
    match whole.chars().find(|c| !c.is_ascii_digit()) {
        None => plain.push_str(whole),
        Some(separator) => {
            let (front, last) = whole.rsplit_once(separator)?;
            let mut groups = front.split(separator);
            let first = groups.next()?;
            // India groups in twos before the last three.
            let is_grouped_in =
                |size| (1..=size).contains(&first.len()) && groups.clone().all(|group| group.len() == size);
            let is_separator = separator == other || " \u{a0}\u{202f}\u{2009}'\u{2019}".contains(separator);
            let is_grouped = last.len() == 3 && !first.starts_with('0') && (is_grouped_in(3) || is_grouped_in(2));
            (is_separator && is_grouped && exponent.is_empty() && whole.split(separator).all(is_digits))
                .then_some(())?;
            plain.extend(whole.split(separator));
        }
    }
    if !fraction.is_empty() {
        plain.extend([".", fraction]);
    }
    plain.push_str(exponent);
    Some(())
}

/// `plain` is `text` as Rust would write it, and `short` is its value if that is at hand.
#[inline]
fn store(
    column: &Column,
    text: &str,
    plain: &str,
    short: Option<(i128, u8)>,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let too_large = || Fault::of_value(text, &format!("does not fit in `{}`", column.ty.kind));
    let number = || short.or_else(|| exact(plain)).ok_or_else(too_large);
    macro_rules! integer {
        ($ty:ty) => {{
            let whole = match number()? {
                (whole, 0) => whole,
                (digits, places) if digits % scaled::power_of_ten(places) == 0 => digits / scaled::power_of_ten(places),
                (_, 3) => return Err(column.refuse(text, "if it is in thousands, give the option `decimal`")),
                _ => return Err(column.refuse(text, "it is not a whole number")),
            };
            Ok(<$ty>::try_from(whole).map_err(|_| too_large())?.store(builder)?)
        }};
    }
    macro_rules! float {
        ($ty:ty) => {{
            let value: $ty = plain.parse().map_err(|_| column.refuse(text, ""))?;
            let mut mantissa = plain.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
            if (value.is_infinite() || value == 0.0) && mantissa.any(|byte| matches!(byte, b'1'..=b'9')) {
                return Err(too_large());
            }
            Ok(value.store(builder)?)
        }};
    }
    match column.ty.kind {
        Kind::I8 => integer!(i8),
        Kind::I16 => integer!(i16),
        Kind::I32 => integer!(i32),
        Kind::I64 => integer!(i64),
        Kind::U8 => integer!(u8),
        Kind::U16 => integer!(u16),
        Kind::U32 => integer!(u32),
        Kind::U64 => integer!(u64),
        Kind::F32 => float!(f32),
        // Both numbers are exact as floats, so their quotient is the nearest float to the text.
        Kind::F64
            if let Some((digits, places)) = short
                && (1..1 << 53).contains(&digits.unsigned_abs()) =>
        {
            Ok((digits as i64 as f64 / scaled::power_of_ten(places) as i64 as f64).store(builder)?)
        }
        Kind::F64 => float!(f64),
        _ => column.push_scaled(text, number()?, builder),
    }
}
