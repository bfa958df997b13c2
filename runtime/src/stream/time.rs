//! Event time, in nanoseconds since 1970.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use chrono::{NaiveDateTime, TimeDelta};

use crate::columns::scaled::power_of_ten;
use crate::columns::{Batch, Timestamp};
use crate::plan::Plan;
use crate::typed::Col;

pub type Time = i128;

/// The watermark of a stream that has had none. Any duration can be added to it, or taken from it.
pub const START: Time = -(1 << 100);
/// The watermark of a stream that has closed.
pub const END: Time = 1 << 100;

const SECOND: Time = 1_000_000_000;

pub fn nanos(duration: TimeDelta) -> Time {
    Time::from(duration.num_seconds()) * SECOND + Time::from(duration.subsec_nanos())
}

pub fn of(time: Timestamp) -> Time {
    Time::from(time.timestamp()) * SECOND + Time::from(time.timestamp_subsec_nanos())
}

pub fn shown(time: Time) -> String {
    let seconds = i64::try_from(time.div_euclid(SECOND)).ok();
    let time = seconds.and_then(|seconds| Timestamp::from_timestamp(seconds, time.rem_euclid(SECOND) as u32));
    time.map_or("a time outside the calendar".into(), |time| format!("{time:?}"))
}

/// A column of times.
#[derive(Clone, Copy)]
pub struct TimeColumn {
    position: usize,
    /// The nanoseconds in one of its stored units.
    pub unit: Time,
}

impl TimeColumn {
    pub fn new(input: &Plan, name: &str) -> Self {
        Self { position: input.position(name), unit: power_of_ten(9 - input.field(name).ty.kind.places()) }
    }

    /// Gives the time of each row of `batch`.
    pub fn read(self, batch: &Batch) -> impl Fn(usize) -> Time + Copy {
        let values: &[i64] =
            if batch.rows == 0 { &[] } else { batch.columns[self.position].as_primitive::<Int64Type>().values() };
        move |row| Time::from(values[row]) * self.unit
    }
}

/// A type that says when an event happened.
#[diagnostic::on_unimplemented(
    message = "an event's time is a `Timestamp` or a `NaiveDateTime`, but this is `{Self}`",
    label = "not a time",
    note = "convert it with `.map` or `.try_map` first; for an `Option`, use `.fill_null` or `.flat_map`"
)]
pub trait EventTime {
    fn utc(self) -> Timestamp;
}

#[diagnostic::do_not_recommend]
impl EventTime for Timestamp {
    fn utc(self) -> Timestamp {
        self
    }
}

#[diagnostic::do_not_recommend]
impl EventTime for NaiveDateTime {
    fn utc(self) -> Timestamp {
        self.and_utc()
    }
}

#[inline(always)]
pub fn is_event_time<T: EventTime>(_: Col<T>) {}
