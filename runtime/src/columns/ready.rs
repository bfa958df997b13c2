//! Unpacks bits and dates before a closure's loop, which then reads each with one load and can be vectorised.

use arrow_buffer::BooleanBuffer;

use super::{Date, Kind, Reader, Values};

/// Each has a cell for every row, or none if the column does not need it.
pub struct Ready {
    /// Which cells are not null, if any is.
    pub valid: Vec<bool>,
    pub flags: Vec<bool>,
    pub dates: Vec<Date>,
}

impl Ready {
    pub const NONE: Self = Self { valid: Vec::new(), flags: Vec::new(), dates: Vec::new() };

    pub fn new(column: &Reader<'_>) -> Self {
        let mut ready = Self::NONE;
        if let Some(nulls) = column.nulls {
            ready.valid = unpacked(nulls.inner());
        }
        match (&column.ty.kind, &column.values) {
            (_, Values::Bool(bits)) => ready.flags = unpacked(bits),
            (Kind::Date, Values::I32(days)) => ready.dates = dates(column, days),
            _ => {}
        }
        ready
    }
}

static FLAGS_OF_BYTE: [[bool; 8]; 256] = {
    let (mut flags, mut bit) = ([[false; 8]; 256], 0);
    while bit < 8 * 256 {
        flags[bit / 8][bit % 8] = (bit / 8) >> (bit % 8) & 1 == 1;
        bit += 1;
    }
    flags
};

fn unpacked(bits: &BooleanBuffer) -> Vec<bool> {
    let bytes = bits.sliced();
    let (bytes, mut flags, mut index) = (bytes.as_slice(), vec![false; bits.len().div_ceil(8) * 8], 0);
    let (eights, _) = flags.as_chunks_mut::<8>();
    while index < eights.len() {
        eights[index] = FLAGS_OF_BYTE[bytes[index] as usize];
        index += 1;
    }
    flags.truncate(bits.len());
    flags
}

fn dates(column: &Reader<'_>, days: &[i32]) -> Vec<Date> {
    let (mut dates, calendar, mut row) = (vec![Date::MIN; days.len()], column.calendar, 0);
    while row < days.len() {
        match calendar.day(days[row].into()) {
            Some(date) => dates[row] = date,
            None => assert!(column.is_null(row), "dates are checked as they enter a table"),
        }
        row += 1;
    }
    dates
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, Int32Array};

    use super::*;
    use crate::columns::{Value, array_of};

    fn lent<T: for<'a> Value<Borrowed<'a> = T>>(array: &ArrayRef) -> Vec<T> {
        let ty = T::column_type();
        let column = Reader::for_closure(array, &ty);
        (0..array.len()).map(|row| T::lend(&column, row)).collect()
    }

    #[test]
    fn a_slice_of_bits_is_lent_from_any_offset() {
        let cells: Vec<_> = (0..100).map(|row| (row % 7 != 3).then_some(row % 3 == 0)).collect();
        let array = array_of(&cells).unwrap();
        for (start, rows) in (0..20).flat_map(|start| [0, 1, 8, 9, 80].map(|rows| (start, rows))) {
            assert_eq!(lent::<Option<bool>>(&array.slice(start, rows)), cells[start..start + rows]);
        }
    }

    #[test]
    fn any_number_may_lie_under_a_null_date() {
        let array: ArrayRef = Arc::new(Int32Array::new(vec![i32::MAX, 0].into(), Some(vec![false, true].into())));
        assert_eq!(lent::<Option<Date>>(&array), [None, Some(Date::default())]);
    }
}
