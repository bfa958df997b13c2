//! A column holds 38 digits and a `Decimal` 28 or 29. This is the way from the one to the other.

use rust_decimal::Decimal;

use super::{Kind, Reader, Type, Unfit, Values, scaled};

/// The digits that a `Decimal` always holds, and its most places.
const DIGITS: u8 = 28;

#[inline(always)]
fn fits(digits: i128, places: u8) -> bool {
    digits.unsigned_abs() >> 96 == 0 && places <= DIGITS
}

/// The cell at `row`. A fraction that is too long is rounded, so [`check_exact`] comes first for a given value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read(column: &Reader<'_>, row: usize) -> Decimal {
    let Values::I128(values) = column.values else { column.mismatch() };
    let (digits, size) = (values[row], values[row].unsigned_abs());
    // Nearly every number has 64 bits, and needs no wider arithmetic.
    let short = if column.is_padded {
        scaled::trimmed_short(size)
    } else if size >> 64 == 0 && column.places <= DIGITS {
        Some((size as u64, column.places))
    } else {
        None
    };
    let (size, places) = match short {
        Some((size, places)) => (size as u128, places),
        None => long(digits, column),
    };
    Decimal::from_parts(size as u32, (size >> 32) as u32, (size >> 64) as u32, digits < 0, places as u32)
}

/// The size and places of the `Decimal` for `digits`.
#[inline(never)]
fn long(digits: i128, column: &Reader<'_>) -> (u128, u8) {
    let (digits, places) =
        if column.is_padded { scaled::trimmed(digits, column.places) } else { (digits, column.places) };
    for cut in 0..=places {
        let kept = if cut == 0 { digits } else { scaled::divide_half_even(digits, scaled::power_of_ten(cut)) };
        if fits(kept, places - cut) {
            return (kept.unsigned_abs(), places - cut);
        }
    }
    panic!("overflow: {} does not fit in a `Decimal`", scaled::text(digits, places))
}

/// Whether `ty` can hold a number that a `Decimal` cannot.
pub fn may_be_long(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Decimal { precision, .. } => *precision > DIGITS,
        Kind::List(item) | Kind::Map(item) => may_be_long(item),
        Kind::Struct(inner) => inner.fields.iter().any(|field| may_be_long(&field.ty)),
        _ => false,
    }
}

/// Refuses the first of the `rows` of the column `name` that [`read`] would round.
pub fn check_exact(name: &str, column: &Reader<'_>, rows: usize) -> Result<(), (usize, Unfit)> {
    if let (Values::I128(values), ..=DIGITS) = (&column.values, column.ty.kind.places())
        && values.iter().all(|digits| digits.unsigned_abs() >> 96 == 0)
    {
        return Ok(());
    }
    for row in 0..rows {
        if let Some((digits, places)) = too_long(column, row) {
            let (name, value) = (name.split('#').next().unwrap_or(name), scaled::text(digits, places));
            let cause = format!(
                "column `{name}`: {value} does not fit in a `Decimal`, which has about {DIGITS} digits, and a written \
                 or read value is never rounded; round it where it comes from"
            );
            return Err((row, Unfit(cause)));
        }
    }
    Ok(())
}

#[inline]
fn too_long(column: &Reader<'_>, row: usize) -> Option<(i128, u8)> {
    match (&column.values, &column.ty.kind) {
        (Values::I128(values), &Kind::Decimal { scale, .. }) if !fits(values[row], scale) => {
            let (digits, places) = scaled::trimmed(values[row], scale);
            (!fits(digits, places) && !column.is_null(row)).then_some((digits, places))
        }
        (Values::List { .. } | Values::Struct(_), _) if !column.is_null(row) => too_long_within(column, row),
        _ => None,
    }
}

fn too_long_within(column: &Reader<'_>, row: usize) -> Option<(i128, u8)> {
    if let Values::Struct(fields) = &column.values {
        return fields.iter().find_map(|field| too_long(field, row));
    }
    let (items, mut range) = column.items(row);
    range.find_map(|item| too_long(items, item))
}
