//! Turns a count of days into a date. For a long column that is a look-up, since the arithmetic is slow.

use std::sync::LazyLock;

use super::Date;

/// From 1970 to 2101.
static DAYS: LazyLock<Vec<Date>> = LazyLock::new(|| Date::default().iter_days().take(48_000).collect());

/// Fewer rows than this do not repay making the table.
const MANY_ROWS: usize = 4096;

#[derive(Clone, Copy)]
pub struct Calendar(&'static [Date]);

impl Calendar {
    pub const NONE: Self = Self(&[]);

    pub fn for_rows(rows: usize) -> Self {
        if rows < MANY_ROWS { Self::NONE } else { Self(&DAYS) }
    }

    /// The date so many days from 1970, if there is one.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn day(self, days: i64) -> Option<Date> {
        match self.0.get(days as u64 as usize) {
            Some(&day) => Some(day),
            None => computed(days),
        }
    }
}

#[cold]
fn computed(days: i64) -> Option<Date> {
    Date::from_epoch_days(i32::try_from(days).ok()?)
}

#[cfg(test)]
mod tests {
    use crate::columns::{Date, Reader, Timestamp, Value, array_of};

    #[test]
    fn a_long_column_reads_the_same_inside_and_outside_the_table() {
        let times: Vec<_> =
            (-500..5000).map(|step| Timestamp::from_timestamp_micros(step * 864_123_456_789).unwrap()).collect();
        let dates: Vec<_> = times.iter().map(Timestamp::date_naive).collect();
        fn read_back<T: Value>(values: &[T]) -> Vec<T> {
            let (array, ty) = (array_of(values).unwrap(), T::column_type());
            let column = Reader::new(&array, &ty);
            (0..values.len()).map(|row| T::read(&column, row)).collect()
        }
        assert_eq!(read_back(&times), times);
        assert_eq!(read_back::<Date>(&dates), dates);
    }
}
