//! Numbers the distinct keys of a table, and orders cells.

mod cells;
mod dictionary;
mod groups;
mod packing;
mod table;
mod words;

pub use cells::{ByteCells, float_of_rank, float_rank, ranks};
pub use groups::{Groups, Members};
pub use table::KeyTable;
pub use words::WordTable;

use arrow_array::ArrayRef;

use crate::columns::{Kind, Type, keys};

/// In place of the number of a key, a group or a row: there is none.
pub const NONE: u32 = u32::MAX;

/// Gives equal keys one spelling, so that a result does not depend on which came first.
pub fn canonical_key(column: &mut ArrayRef, ty: &Type) {
    if matches!(ty.kind, Kind::F32 | Kind::F64 | Kind::List(_) | Kind::Map(_) | Kind::Struct(_)) {
        *column = keys::canonical(column);
    }
}

/// Sets the number of each row in which `column` is null to [`NONE`].
pub fn skip_nulls(numbers: &mut [u32], column: &ArrayRef) {
    if let Some(nulls) = column.nulls() {
        skip_unless(numbers, nulls.inner());
    }
}

/// Sets the number of each row that is not in `keep` to [`NONE`].
pub fn skip_unless(numbers: &mut [u32], keep: &arrow_buffer::BooleanBuffer) {
    for (numbers, kept) in numbers.chunks_mut(64).zip(keep.bit_chunks().iter_padded()) {
        let mut skipped = !kept & u64::MAX >> (64 - numbers.len());
        while skipped != 0 {
            numbers[skipped.trailing_zeros() as usize] = NONE;
            skipped &= skipped - 1;
        }
    }
}
