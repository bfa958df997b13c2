//! Reads durations: `90s`, `1h 30m`, `1:30:00`, `2 days 01:30:00` and `PT1H30M`.

use super::Options;
use super::column::Column;
use super::fault::Fault;
use super::times::{Cursor, nanos_of_number};
use crate::columns::Builder;

const SECOND: i128 = 1_000_000_000;
/// Months and years have no fixed length.
const UNITS: [(&[&str], i128); 8] = [
    (&["w", "week", "weeks"], 604_800 * SECOND),
    (&["d", "day", "days"], 86_400 * SECOND),
    (&["h", "hr", "hrs", "hour", "hours"], 3600 * SECOND),
    (&["m", "min", "mins", "minute", "minutes"], 60 * SECOND),
    (&["s", "sec", "secs", "second", "seconds"], SECOND),
    (&["ms"], 1_000_000),
    (&["us"], 1000),
    (&["ns"], 1),
];

pub fn push(column: &Column, text: &str, builder: &mut Builder, options: &Options) -> Result<(), Fault> {
    let nanos = options.time_places.and_then(|places| nanos_of_number(text, places)).or_else(|| nanos(text));
    let advice =
        "write it as 90s, 1h30m, 1:30:00 or PT1H30M, or give the unit of bare numbers, such as `time_unit: ms`";
    column.push_scaled(text, (nanos.ok_or_else(|| column.refuse(text, advice))?, 9), builder)
}

fn nanos(text: &str) -> Option<i128> {
    let mut cursor = Cursor(text.as_bytes());
    let sign = if cursor.eat(b"+-") == Some(b'-') { -1 } else { 1 };
    // Before the `T` of ISO 8601, `M` is a month.
    let mut is_before_time = cursor.eat(b"P").is_some();
    let (mut total, mut last_unit) = (0, i128::MAX);
    loop {
        is_before_time &= cursor.eat(b"T").is_none();
        let has_plus = cursor.eat(b"+").is_some();
        let whole = i128::from(cursor.number()?.0);
        if cursor.eat(b":").is_some() {
            let minutes = cursor.below(60)?;
            cursor.eat(b":")?;
            let clock = (whole * 3600 + i128::from(minutes * 60 + cursor.below(60)?)) * SECOND
                + i128::from(cursor.fraction_after(b".,")?);
            return match (cursor.0.is_empty(), total, sign) {
                (true, 0, _) => Some(sign * clock),
                // In `-1 days 02:00:00`, programs differ on whether the hours are negative too.
                (true, _, -1) if !has_plus => None,
                (true, ..) => Some(sign * total + clock),
                (false, ..) => None,
            };
        }
        // The comma of `1,500s` could as well part thousands.
        let fraction = i128::from(cursor.fraction_after(b".")?);
        cursor.skip(b" ");
        let word = match (is_before_time, cursor.0) {
            (true, [b'D' | b'W', ..]) => cursor.0.split_off(..1)?,
            (true, _) => return None,
            (false, _) => cursor.word(),
        };
        let &(_, unit) =
            UNITS.iter().find(|(names, _)| names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word)))?;
        (unit < last_unit && !has_plus && fraction * unit % SECOND == 0).then_some(())?;
        (total, last_unit) = (total + whole * unit + fraction * unit / SECOND, unit);
        cursor.skip(b" ,");
        if cursor.0.is_empty() {
            return Some(sign * total);
        }
    }
}
