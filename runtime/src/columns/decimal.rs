//! A column holds 38 digits and a `Decimal` 28 or 29. This is the way from the one to the other.

use rust_decimal::Decimal;

use super::{Kind, Reader, Type, Unfit, Values, scaled};

/// The digits that a `Decimal` always holds, and its most places.
const DIGITS: u8 = 28;

#[inline(always)]
fn exactly(digits: i128, places: u8) -> Option<Decimal> {
    let size = digits.unsigned_abs();
    if size >> 96 != 0 || places > DIGITS {
        return None;
    }
    Some(Decimal::from_parts(size as u32, (size >> 32) as u32, (size >> 64) as u32, digits < 0, places as u32))
}

/// The cell at `row`. A fraction that is too long is rounded, so [`check_exact`] comes first for a given value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read(column: &Reader<'_>, row: usize) -> Decimal {
    let (Values::I128(values), &Kind::Decimal { precision, scale }) = (&column.values, &column.ty.kind) else {
        column.mismatch()
    };
    let has_no_attribute = precision == Kind::MAX_PRECISION && scale == 18;
    let (digits, places) = if has_no_attribute { scaled::trimmed(values[row], scale) } else { (values[row], scale) };
    exactly(digits, places).unwrap_or_else(|| rounded(digits, places))
}

#[cold]
fn rounded(digits: i128, places: u8) -> Decimal {
    (1..=places)
        .find_map(|cut| exactly(scaled::divide_half_even(digits, scaled::power_of_ten(cut)), places - cut))
        .unwrap_or_else(|| panic!("overflow: {} does not fit in a `Decimal`", scaled::text(digits, places)))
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
        (Values::I128(values), &Kind::Decimal { scale, .. }) if exactly(values[row], scale).is_none() => {
            let (digits, places) = scaled::trimmed(values[row], scale);
            (exactly(digits, places).is_none() && !column.is_null(row)).then_some((digits, places))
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
