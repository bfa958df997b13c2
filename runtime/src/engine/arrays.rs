//! Small operations on arrays and batches that several steps share.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::keys::NONE;
use super::live::at_row;
use crate::columns::{Batch, Field, Name, Reader, Values};
use crate::plan::{Computed, Error, Function, Plan};

pub const SAME_TYPE: &str = "the arrays of one column have one type";

pub fn row_count(batches: &[Batch]) -> usize {
    let mut rows = 0;
    for batch in batches {
        rows += batch.rows;
    }
    rows
}

/// Where each of `names` stands in the result of `plan`.
pub fn positions(plan: &Plan, names: &[Name]) -> Vec<usize> {
    let mut positions = Vec::with_capacity(names.len());
    for name in names {
        positions.push(plan.position(name));
    }
    positions
}

/// Replaces the column at `position`, or adds it if that is just past the last.
pub fn place(batch: &mut Batch, position: usize, column: ArrayRef) {
    if position < batch.columns.len() { batch.columns[position] = column } else { batch.columns.push(column) }
}

/// Calls `function` on the columns at `inputs`. A fault shows its row of `batch`, which has the columns `fields`.
pub fn call(function: &Function, inputs: &[usize], fields: &[Field], batch: &Batch) -> Result<Computed, Error> {
    function
        .call(&batch.project(inputs).columns, batch.rows, &[])
        .map_err(|fault| at_row(Error::fault(function.site, &fault), fields, batch, fault.row))
}

/// Which cells of a `bool` column are true. A null is not.
pub fn truths(column: &ArrayRef) -> BooleanBuffer {
    let column = column.as_boolean();
    column.nulls().map_or_else(|| column.values().clone(), |nulls| column.values() & nulls.inner())
}

/// The nulls of an array whose cells have a value where `is_valid`.
pub fn nulls(rows: usize, is_valid: impl Fn(usize) -> bool) -> Option<NullBuffer> {
    let mut row = 0;
    while row < rows && is_valid(row) {
        row += 1;
    }
    (row < rows).then(|| NullBuffer::new(BooleanBuffer::collect_bool(rows, is_valid)))
}

/// Indices for `take`, with a null for each [`NONE`].
pub fn indices(mut rows: Vec<u32>) -> UInt32Array {
    let nulls = nulls(rows.len(), |index| rows[index] != NONE);
    if nulls.is_some() {
        rows.iter_mut().for_each(|row| *row = if *row == NONE { 0 } else { *row });
    }
    UInt32Array::new(rows.into(), nulls)
}

fn converted<T: Copy + Into<U>, U: Clone>(values: &[T]) -> Cow<'static, [U]> {
    values.iter().map(|&value| value.into()).collect()
}

/// The stored numbers of a column whose type fits in an `i64`.
pub fn integers<'a>(column: &Reader<'a>) -> Cow<'a, [i64]> {
    match column.values {
        Values::I64(values) => Cow::Borrowed(values),
        Values::I8(values) => converted(values),
        Values::I16(values) => converted(values),
        Values::I32(values) => converted(values),
        Values::U8(values) => converted(values),
        Values::U16(values) => converted(values),
        Values::U32(values) => converted(values),
        _ => column.mismatch(),
    }
}

/// The stored numbers of any column that is held as integers.
pub fn wide_integers<'a>(column: &Reader<'a>) -> Cow<'a, [i128]> {
    match column.values {
        Values::I128(values) => Cow::Borrowed(values),
        Values::U64(values) => converted(values),
        _ => converted(&integers(column)),
    }
}

pub fn floats<'a>(column: &Reader<'a>) -> Cow<'a, [f64]> {
    match column.values {
        Values::F64(values) => Cow::Borrowed(values),
        Values::F32(values) => converted(values),
        _ => column.mismatch(),
    }
}
