//! Reads dates and times in their usual spellings.

use super::column::{Column, Context};
use super::convention::Reading;
use super::fault::Fault;
use super::numbers;
use crate::columns::{Builder, Date, Kind, Store, Timestamp, scaled};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const SECONDS_PER_DAY: i64 = 86_400;

/// What is left of a cell.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().position(|byte| !belongs(byte)).unwrap_or(self.0.len()));
        self.0 = rest;
        run
    }

    /// Passes one of `bytes`, if it is next.
    #[inline]
    pub fn eat(&mut self, bytes: &[u8]) -> Option<u8> {
        let (&first, rest) = self.0.split_first().filter(|(first, _)| bytes.iter().any(|byte| byte == *first))?;
        self.0 = rest;
        Some(first)
    }

    pub fn skip(&mut self, bytes: &[u8]) {
        while self.eat(bytes).is_some() {}
    }

    pub fn word(&mut self) -> &'a [u8] {
        self.run(u8::is_ascii_alphabetic)
    }

    /// A run of up to 19 digits, and how many they are.
    #[inline]
    pub fn number(&mut self) -> Option<(u64, usize)> {
        let digits = self.run(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
        (1..=19).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    /// One or two digits that are less than `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> Option<i64> {
        self.number().filter(|&(value, length)| length <= 2 && value < bound).map(|(value, _)| value as i64)
    }

    /// The billionths after one of the decimal `marks`, if one is next. `None` if they are finer.
    #[inline]
    pub fn fraction_after(&mut self, marks: &[u8]) -> Option<i64> {
        if self.eat(marks).is_none() {
            return Some(0);
        }
        match self.number()? {
            (value, length @ ..=9) => Some(value as i64 * 10_i64.pow(9 - length as u32)),
            (value, length) => {
                let excess = 10_u64.pow(length as u32 - 9);
                (value % excess == 0).then_some((value / excess) as i64)
            }
        }
    }

    /// Passes one of `names` or its first three letters or more, and gives its number from 1.
    fn name(&mut self, names: &[&str]) -> Option<u32> {
        let mut ahead = *self;
        let word = ahead.word();
        let is_it =
            |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let index = names.iter().position(is_it).filter(|_| word.len() >= 3)?;
        *self = ahead;
        Some(index as u32 + 1)
    }

    fn year(&mut self) -> Option<i32> {
        self.number().filter(|&(_, length)| length == 4).map(|(year, _)| year as i32)
    }

    fn skip_ordinal(&mut self) {
        if let Some(rest) = [b"st", b"nd", b"rd", b"th"].iter().find_map(|suffix| self.0.strip_prefix(*suffix)) {
            self.0 = rest;
        }
    }

    #[inline]
    fn day(&mut self) -> Option<Day> {
        const GAPS: &[u8] = b" ,./-";
        let known = |year, month, day: i64| Date::from_ymd_opt(year, month, day as u32).map(Day::Known);
        if self.0.first()?.is_ascii_alphabetic() {
            self.name(&WEEKDAYS);
            self.skip(b" ,.");
            if let Some(month) = self.name(&MONTHS) {
                self.skip(GAPS);
                let day = self.below(32)?;
                self.skip_ordinal();
                self.skip(GAPS);
                return known(self.year()?, month, day);
            }
        }
        match (self.eat(b"+-"), self.number()?) {
            (None, (digits, 8)) => known(digits as i32 / 10_000, digits as u32 / 100 % 100, digits as i64 % 100),
            (sign @ None, (year, 4)) | (sign @ Some(_), (year, 4..=6)) => {
                let gap = self.eat(b"-/. ")?;
                let month = if self.0.first()?.is_ascii_digit() { self.below(13)? as u32 } else { self.name(&MONTHS)? };
                self.eat(&[gap])?;
                known(if sign == Some(b'-') { -(year as i32) } else { year as i32 }, month, self.below(32)?)
            }
            (None, (first, 1..=2)) => {
                self.skip_ordinal();
                let gap = self.eat(GAPS)?;
                self.skip(b" ");
                if let Some(month) = self.name(&MONTHS) {
                    self.skip(GAPS);
                    return known(self.year()?, month, first as i64);
                }
                let (first, second) = (first as u32, self.below(32)? as u32);
                self.eat(&[gap])?;
                self.skip(b" ");
                let year = self.year()?;
                let (day_first, month_first) =
                    (Date::from_ymd_opt(year, second, first), Date::from_ymd_opt(year, first, second));
                Some(Day::Numbered { day_first, month_first, dotted: gap == b'.' })
            }
            _ => None,
        }
    }

    #[inline]
    fn clock(&mut self) -> Option<Clock> {
        let mut clock = Clock::default();
        if self.0.is_empty() {
            return Some(clock);
        }
        self.eat(b"Tt ,:")?;
        self.skip(b" ");
        let mut hour = self.below(24)?;
        self.eat(b":")?;
        clock.seconds = self.below(60)? * 60;
        if self.eat(b":").is_some() {
            clock.seconds += self.below(60)?;
            clock.nanos = self.fraction_after(b".,")?;
        }
        self.0 = self.0.strip_prefix("\u{202f}".as_bytes()).unwrap_or(self.0);
        self.skip(b" ");
        let mut word = self.word();
        if let [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M'] = word {
            (1..=12).contains(&hour).then_some(())?;
            hour = hour % 12 + if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
            self.skip(b" ");
            word = self.word();
        }
        clock.seconds += hour * 3600;
        match word {
            b"" => {}
            b"Z" | b"z" | b"UTC" | b"utc" | b"GMT" => clock.offset = Some(0),
            _ => return None,
        }
        if let Some(sign) = self.eat(b"+-") {
            let (hours, minutes) = match self.number()? {
                (both, 4) => (both as i64 / 100, both as i64 % 100),
                (hours, 1..=2) => (hours as i64, if self.eat(b":").is_some() { self.below(60)? } else { 0 }),
                _ => return None,
            };
            (hours < 24 && minutes < 60).then_some(())?;
            clock.offset = Some((hours * 60 + minutes) * if sign == b'-' { -60 } else { 60 });
        }
        self.0.is_empty().then_some(clock)
    }
}

enum Day {
    Known(Date),
    /// Two numbers before the year, and what each order makes of them.
    Numbered {
        day_first: Option<Date>,
        month_first: Option<Date>,
        dotted: bool,
    },
}

#[derive(Default)]
struct Clock {
    seconds: i64,
    nanos: i64,
    /// Seconds east of UTC.
    offset: Option<i64>,
}

pub fn push(column: &Column, text: &str, builder: &mut Builder, context: &Context<'_>) -> Result<(), Fault> {
    let (date, clock) = match context.options.time_places.and_then(|places| nanos_of_number(text, places)) {
        Some(nanos) => {
            let seconds = i64::try_from(nanos.div_euclid(1_000_000_000)).ok();
            let time = seconds
                .and_then(|seconds| Timestamp::from_timestamp(seconds, 0))
                .ok_or_else(|| column.refuse(text, "it is too far from 1970"))?;
            let (seconds, nanos) =
                (time.timestamp().rem_euclid(SECONDS_PER_DAY), nanos.rem_euclid(1_000_000_000) as i64);
            (time.date_naive(), Clock { seconds, nanos, offset: None })
        }
        None if let Some(read) = plain(text.as_bytes()) => read,
        None => {
            let mut cursor = Cursor(text.as_bytes());
            let (day, clock) =
                cursor.day().and_then(|day| Some((day, cursor.clock()?))).ok_or_else(|| unreadable(column, text))?;
            (settle(day, column, text, context)?, clock)
        }
    };
    let days = date.to_epoch_days();
    match (&column.ty.kind, clock) {
        (Kind::Date, Clock { seconds: 0, nanos: 0, offset: None | Some(0) }) => Ok(days.store(builder)?),
        (Kind::Date, _) => Err(column.refuse(text, "it has a time of day, so declare `Timestamp` or `NaiveDateTime`")),
        (Kind::NaiveDateTime(_), Clock { offset: Some(_), .. }) => {
            Err(column.refuse(text, "it has a zone, so declare `Timestamp`"))
        }
        (_, Clock { seconds, nanos, offset }) => {
            let seconds = i64::from(days) * SECONDS_PER_DAY + seconds - offset.unwrap_or(0);
            if !(Timestamp::MIN_UTC.timestamp()..=Timestamp::MAX_UTC.timestamp()).contains(&seconds) {
                return Err(column.refuse(text, "it is too far from 1970"));
            }
            // Whole microseconds are the usual case, and need no 128-bit division.
            let (fraction, places) = if nanos % 1000 == 0 { (nanos / 1000, 6) } else { (nanos, 9) };
            column.push_scaled(
                text,
                (i128::from(seconds) * scaled::power_of_ten(places) + i128::from(fraction), places),
                builder,
            )
        }
    }
}

/// The commonest spellings, whose digits have fixed places: `2027-01-31`, with or without `T10:00:00` and `Z`.
#[inline]
fn plain(text: &[u8]) -> Option<(Date, Clock)> {
    let pair = |at: usize, bound: u32| {
        let [tens, ones] = [text[at], text[at + 1]].map(|byte| u32::from(byte.wrapping_sub(b'0')));
        Some(tens * 10 + ones).filter(|&value| tens < 10 && ones < 10 && value < bound)
    };
    let [_, _, _, _, b'-', _, _, b'-', _, _, rest @ ..] = text else { return None };
    let clock = match rest {
        [] => Clock::default(),
        [b'T' | b' ', _, _, b':', _, _, b':', _, _, zone @ ..] if matches!(zone, [] | [b'Z']) => {
            let seconds = pair(11, 24)? * 3600 + pair(14, 60)? * 60 + pair(17, 60)?;
            Clock { seconds: seconds.into(), nanos: 0, offset: zone.first().map(|_| 0) }
        }
        _ => return None,
    };
    Some((Date::from_ymd_opt((pair(0, 100)? * 100 + pair(2, 100)?) as i32, pair(5, 13)?, pair(8, 32)?)?, clock))
}

/// A bare number of time as nanoseconds. `unit_places` of its whole digits are a fraction of a second.
pub fn nanos_of_number(text: &str, unit_places: u8) -> Option<i128> {
    let (digits, places) = numbers::exact(text)?;
    let (digits, places) = scaled::trimmed(digits, places);
    digits.checked_mul(scaled::power_of_ten(9_u8.checked_sub(places + unit_places)?))
}

#[inline]
fn settle(day: Day, column: &Column, text: &str, context: &Context<'_>) -> Result<Date, Fault> {
    let witness = |reading, date| column.convention.witness(reading, text, context).map(|()| date);
    match day {
        Day::Known(date) => Ok(date),
        Day::Numbered { day_first, month_first, dotted } => match (day_first, month_first) {
            (None, None) => Err(unreadable(column, text)),
            (Some(date), None) => witness(Reading::DayFirst, date),
            (None, Some(date)) => witness(Reading::MonthFirst, date),
            (Some(date), Some(other)) if date == other => Ok(date),
            // Where dates have dots, the day comes first.
            (Some(date), Some(other)) => match column.convention.choose(text, Reading::DayFirst, dotted, context)? {
                Some(Reading::MonthFirst) => Ok(other),
                _ => Ok(date),
            },
        },
    }
}

#[cold]
fn unreadable(column: &Column, text: &str) -> Fault {
    let advice = match column.ty.kind {
        _ if numbers::exact(text).is_some() => {
            "if it counts from 1970, give its unit, such as `time_unit: ms`; if it is a spreadsheet's day number, \
             format it as a date there"
        }
        Kind::Date => "write a day that exists, with all of its year, such as 2027-01-31",
        Kind::Timestamp(_) => "write a time that exists, with all of its year, such as 2027-01-31T10:00:00Z",
        _ => "write a time that exists, with all of its year, such as 2027-01-31 10:00:00",
    };
    column.refuse(text, advice)
}
