//! The way between stored numbers and dates or times. A long column looks its days up, since the arithmetic is slow.

use std::sync::OnceLock;

use chrono::{Datelike, NaiveTime, Timelike};

use super::{Date, Timestamp};

const SECONDS_PER_DAY: i64 = 86_400;

/// The table starts with 1900, which is so many days before 1970.
const DAYS_BEFORE_1970: i64 = 25_567;
/// It ends in 2105.
const DAYS: usize = 75_000;

/// Fewer rows than this do not repay making the table.
const MANY_ROWS: usize = 2048;

#[derive(Clone, Copy)]
pub struct Calendar(&'static [Date]);

impl Calendar {
    pub const NONE: Self = Self(&[]);

    pub fn for_rows(rows: usize) -> Self {
        static TABLE: OnceLock<Vec<Date>> = OnceLock::new();
        if rows < MANY_ROWS && TABLE.get().is_none() {
            return Self::NONE;
        }
        Self(
            TABLE
                .get_or_init(|| computed(-DAYS_BEFORE_1970).expect("1900 was a year").iter_days().take(DAYS).collect()),
        )
    }

    /// The date so many days from 1970, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn day(self, days: i64) -> Option<Date> {
        match self.0.get((days + DAYS_BEFORE_1970) as u64 as usize) {
            Some(&day) => Some(day),
            None => computed(days),
        }
    }

    /// The time so many `ticks` from 1970, which have 6 or 9 `places`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn time(self, ticks: i64, places: u8) -> Timestamp {
        // From the table's first day, so that no division has a sign. An earlier time wraps to far past its last.
        const START: i64 = DAYS_BEFORE_1970 * SECONDS_PER_DAY;
        let (seconds, nanos) = if places == 6 {
            let micros = ticks.wrapping_add(START * 1_000_000) as u64;
            (micros / 1_000_000, micros % 1_000_000 * 1000)
        } else {
            let nanos = ticks.wrapping_add(START * 1_000_000_000) as u64;
            (nanos / 1_000_000_000, nanos % 1_000_000_000)
        };
        let (days, seconds) = (seconds / SECONDS_PER_DAY as u64, seconds % SECONDS_PER_DAY as u64);
        let clock = NaiveTime::from_num_seconds_from_midnight_opt(seconds as u32, nanos as u32);
        // The two ways meet as parts, which stay in registers. A whole time would be written and read back.
        let (day, clock) = match (self.0.get(days as usize), clock) {
            (Some(&day), Some(clock)) => (day, clock),
            _ => {
                let time = computed_time(ticks, places).naive_utc();
                (time.date(), time.time())
            }
        };
        day.and_time(clock).and_utc()
    }
}

/// The whole seconds of a time or a duration, and the nanoseconds after them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn seconds_and_nanos(ticks: i64, places: u8) -> (i64, u32) {
    match places {
        6 => (ticks.div_euclid(1_000_000), ticks.rem_euclid(1_000_000) as u32 * 1000),
        _ => (ticks.div_euclid(1_000_000_000), ticks.rem_euclid(1_000_000_000) as u32),
    }
}

#[cold]
fn computed_time(ticks: i64, places: u8) -> Timestamp {
    let (seconds, nanos) = seconds_and_nanos(ticks, places);
    // The last representable instant rounds up to a second that chrono does not have.
    Timestamp::from_timestamp(seconds, nanos).unwrap_or(Timestamp::MAX_UTC)
}

/// As `to_epoch_days`, with no call and no branch.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn days_to(date: Date) -> i32 {
    // So many cycles of 400 years make every year positive.
    const CYCLES: i32 = 700;
    const DAYS_TO_1970: i32 = CYCLES * 146_097 + 719_163;
    let years = (date.year() - 1 + CYCLES * 400) as u32;
    let centuries = years / 100;
    (years * 1461 / 4 - centuries + centuries / 4 + date.ordinal()) as i32 - DAYS_TO_1970
}

/// The whole seconds from 1970 to `time`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn seconds_to(time: Timestamp) -> i64 {
    let time = time.naive_utc();
    days_to(time.date()) as i64 * SECONDS_PER_DAY + time.time().num_seconds_from_midnight() as i64
}

#[cold]
fn computed(days: i64) -> Option<Date> {
    Date::from_epoch_days(i32::try_from(days).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_as_chrono_has_them_inside_and_outside_the_table() {
        let calendar = Calendar::for_rows(MANY_ROWS);
        let edges =
            [-DAYS_BEFORE_1970, 0, DAYS as i64 - DAYS_BEFORE_1970].map(|days| days * SECONDS_PER_DAY * 1_000_000);
        let near_edges = edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]);
        for micros in (-9000..9000).map(|step| step * 864_123_456_789).chain(near_edges) {
            let time = Timestamp::from_timestamp_micros(micros).unwrap();
            assert_eq!((calendar.time(micros, 6), calendar.time(micros * 1000, 9)), (time, time));
            assert_eq!(calendar.day(time.date_naive().to_epoch_days().into()), Some(time.date_naive()));
            assert_eq!(seconds_to(time), time.timestamp());
        }
        for nanos in [i64::MIN, -1, 1, i64::MAX] {
            assert_eq!(calendar.time(nanos, 9), Timestamp::from_timestamp_nanos(nanos));
        }
    }

    #[test]
    fn days_are_counted_as_chrono_counts_them() {
        let (first, last) = (Date::MIN.to_epoch_days(), Date::MAX.to_epoch_days());
        for days in (first..last).step_by(4999).chain([last]) {
            assert_eq!(days_to(Date::from_epoch_days(days).unwrap()), days);
        }
    }
}
