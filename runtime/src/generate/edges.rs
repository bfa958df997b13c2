//! Each type's limits, and the values at which code tends to break.

use super::Datum;
use crate::columns::scaled::power_of_ten;
use crate::columns::{Kind, TimeUnit, Type};

const SECONDS_PER_DAY: i128 = 86_400;
/// 0001-01-01 and 9999-12-31, in days since 1970. Other engines and file formats hold no more.
const CALENDAR: (i128, i128) = (-719_162, 2_932_896);
/// 2027-01-01. Ordinary times are near it.
pub const USUAL_DAY: i128 = 20_819;
/// The digits that a `Decimal` always holds.
const DECIMAL_DIGITS: u8 = 28;

const DAYS: [i128; 12] = [
    0,
    -1,
    USUAL_DAY + 30,  // 31 January
    USUAL_DAY + 58,  // 28 February
    USUAL_DAY + 59,  // 1 March
    USUAL_DAY + 424, // 29 February 2028
    USUAL_DAY + 364, // 31 December
    USUAL_DAY,       // in the last ISO week of 2026
    USUAL_DAY + 119, // 30 April
    20_087,          // 2024-12-30, in the first ISO week of 2025
    11_016,          // 2000-02-29
    -25_508,         // 1900-03-01, after a February of 28 days
];

const TEXTS: [&str; 25] = [
    "",
    " ",
    "a",
    "A",
    " a",
    "a ",
    "aB",
    "a b",
    "é",
    "aé",
    "日本語",
    "ß",
    "İ",
    "e\u{301}",
    "🦀🦀",
    "a,b",
    "\"a'",
    "a\nb",
    "\t",
    "null",
    "0",
    "-1",
    "007",
    "1.5",
    "aaaaaaaaaaaaéééééééééééé日本語日本語日本語日本語",
];

/// How many stored units make one: one of a decimal, or one second of a time.
pub fn one(kind: &Kind) -> i128 {
    power_of_ten(kind.places())
}

/// How many stored units make a day, for a date or a time.
pub fn day(kind: &Kind) -> i128 {
    if *kind == Kind::Date { 1 } else { SECONDS_PER_DAY * one(kind) }
}

pub fn is_instant(kind: &Kind) -> bool {
    matches!(kind, Kind::Date | Kind::Timestamp(_) | Kind::NaiveDateTime(_))
}

/// The least and the greatest finite value of a kind that is a number or a time.
pub fn limits(kind: &Kind) -> (Datum, Datum) {
    let (least, most): (i128, i128) = match kind {
        Kind::F32 => return (Datum::Float(f32::MIN.into()), Datum::Float(f32::MAX.into())),
        Kind::F64 => return (Datum::Float(f64::MIN), Datum::Float(f64::MAX)),
        Kind::Bool => (0, 1),
        Kind::I8 => (i8::MIN.into(), i8::MAX.into()),
        Kind::I16 => (i16::MIN.into(), i16::MAX.into()),
        Kind::I32 => (i32::MIN.into(), i32::MAX.into()),
        Kind::U8 => (0, u8::MAX.into()),
        Kind::U16 => (0, u16::MAX.into()),
        Kind::U32 => (0, u32::MAX.into()),
        Kind::U64 => (0, u64::MAX.into()),
        Kind::Enum(inner) => (0, inner.variants.len() as i128 - 1),
        Kind::Decimal { precision, scale } => {
            // The largest that a closure can be given unrounded.
            let digits = (*precision).min(DECIMAL_DIGITS + scale);
            let most = power_of_ten(digits) - power_of_ten(digits.saturating_sub(DECIMAL_DIGITS));
            (-most, most)
        }
        Kind::Date | Kind::Timestamp(TimeUnit::Micros) | Kind::NaiveDateTime(TimeUnit::Micros) => {
            (CALENDAR.0 * day(kind), (CALENDAR.1 + 1) * day(kind) - 1)
        }
        _ => (i64::MIN.into(), i64::MAX.into()),
    };
    (Datum::Whole(least), Datum::Whole(most))
}

/// `stored` as a value of `kind`, if it is one. A decimal must also reach a closure unrounded.
pub fn whole(stored: i128, kind: &Kind) -> Option<Datum> {
    let (least, most) = limits(kind);
    let (digits, places) = crate::columns::scaled::trimmed(stored, kind.places());
    let is_readable = digits.unsigned_abs() < power_of_ten(DECIMAL_DIGITS).unsigned_abs() && places <= DECIMAL_DIGITS;
    Some(Datum::Whole(stored)).filter(|value| least <= *value && *value <= most && is_readable)
}

/// Those of `stored` that are values of `kind`.
pub fn wholes(stored: &[i128], kind: &Kind) -> Vec<Datum> {
    stored.iter().filter_map(|&stored| whole(stored, kind)).collect()
}

/// Never null, and never empty.
pub fn edges(kind: &Kind) -> Vec<Datum> {
    let wholes = |values: &[i128]| with_limits(wholes(values, kind), kind);
    let (one, day) = (one(kind), if matches!(kind, Kind::Decimal { .. }) { 0 } else { day(kind) });
    match kind {
        Kind::String => TEXTS.iter().map(|text| Datum::text(text)).collect(),
        Kind::Bytes => [&b""[..], b"a", b"\0", b"\xff", b"a\xc3", b"0123456789abcdef"]
            .iter()
            .map(|&bytes| Datum::Bytes(bytes.into()))
            .collect(),
        Kind::F32 | Kind::F64 => {
            let (tiny, exact) = if *kind == Kind::F32 {
                (f32::MIN_POSITIVE.into(), 16_777_216.0)
            } else {
                (f64::MIN_POSITIVE, 9_007_199_254_740_992.0)
            };
            let values =
                [0.0, f64::NAN, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, 0.1, 0.5, -0.5, 2.5, tiny, exact];
            with_limits(floats(&values, kind), kind)
        }
        Kind::Enum(inner) => (0..inner.variants.len() as i128).map(Datum::Whole).collect(),
        Kind::Decimal { .. } => wholes(&[0, one, -one, 1, -1, one / 2, one / 100, one / 200, one / 8, -one / 2]),
        Kind::Date => wholes(&DAYS),
        Kind::Timestamp(_) | Kind::NaiveDateTime(_) => {
            let mut times = Vec::new();
            for days in &DAYS {
                times.extend_from_slice(&[days * day, (days + 1) * day - 1]);
            }
            times.extend_from_slice(&[-one, -day / 2, (USUAL_DAY + 1) * day - one, USUAL_DAY * day + day / 2]);
            wholes(&times)
        }
        Kind::TimeDelta(_) => wholes(&[0, one, -one, 1, -1, one / 2, 60 * one, 3600 * one, day, -day]),
        Kind::List(item) | Kind::Map(item) => {
            let items = edges_with_null(item);
            let mut lists = vec![Datum::parts(kind, Vec::new()), Datum::parts(kind, vec![items[0].clone(); 2])];
            for item in items {
                lists.push(Datum::parts(kind, vec![item]));
            }
            lists
        }
        Kind::Struct(inner) => {
            let fields: Vec<_> = inner.fields.iter().map(|field| edges_with_null(&field.ty)).collect();
            let nth =
                |index: usize| Datum::Parts(fields.iter().map(|edges| edges[index % edges.len()].clone()).collect());
            (0..fields.iter().map(Vec::len).max().unwrap_or(1)).map(nth).collect()
        }
        // The last two are where 32 bits, and a float's whole numbers, run out.
        _ => wholes(&[0, 1, -1, 2, 1 << 31, (1 << 53) + 1]),
    }
}

fn with_limits(mut edges: Vec<Datum>, kind: &Kind) -> Vec<Datum> {
    let (least, most) = limits(kind);
    let mut missing = vec![most, least];
    missing.retain(|limit| !edges.contains(limit));
    edges.append(&mut missing);
    edges
}

fn edges_with_null(ty: &Type) -> Vec<Datum> {
    let mut edges = edges(&ty.kind);
    if ty.nullable {
        edges.push(Datum::Null);
    }
    edges
}

pub fn floats(values: &[f64], kind: &Kind) -> Vec<Datum> {
    values.iter().map(|&value| float(value, kind)).collect()
}

/// The float of `kind` that is nearest to `value`.
pub fn float(value: f64, kind: &Kind) -> Datum {
    Datum::Float(if *kind == Kind::F32 { (value as f32).into() } else { value })
}
