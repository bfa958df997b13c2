//! Small operations on arrays and batches that several steps share.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::DataType;

use super::keys::NONE;
use super::live::at_row;
use crate::columns::{Batch, Field, Name, Reader, Values, take};
use crate::plan::{Computed, Error, Function, Plan, Site};

pub fn row_count(batches: &[Batch]) -> usize {
    let mut rows = 0;
    for batch in batches {
        rows += batch.rows;
    }
    rows
}

/// The rows of `batches` as one batch, for the step at `site`. `fields` give the columns where there is no batch.
pub fn concat(site: &'static Site, fields: &[Field], batches: &[Batch]) -> Result<Batch, Error> {
    check_lists(site, batches)?;
    Ok(Batch::concat(fields, batches))
}

/// Refuses `batches` whose lists have too many items for one batch.
pub fn check_lists(site: &'static Site, batches: &[Batch]) -> Result<(), Error> {
    let mut column = 0;
    while batches.len() > 1 && column < batches[0].columns.len() {
        if batches[0].columns[column].data_type().is_nested() {
            check_items(site, batches.iter().map(|batch| (&batch.columns[column], 0..batch.rows)).collect())?;
        }
        column += 1;
    }
    Ok(())
}

/// The cells at `rows`, any of which may be there many times, for the step at `site`.
pub fn repeated(site: &'static Site, column: &ArrayRef, rows: &UInt32Array) -> Result<ArrayRef, Error> {
    if column.data_type().is_nested() {
        check_items(site, rows.iter().flatten().map(|row| (column, row as usize..row as usize + 1)).collect())?;
    }
    Ok(take(column, rows))
}

/// Refuses cells whose lists, at any depth, have more items than one array can number.
fn check_items(site: &'static Site, mut cells: Vec<(&ArrayRef, Range<usize>)>) -> Result<(), Error> {
    match cells.first().map(|(array, _)| array.data_type()) {
        Some(DataType::List(_)) => {
            let mut items = 0;
            for (array, rows) in &mut cells {
                let list = array.as_list::<i32>();
                (*array, *rows) =
                    (list.values(), list.offsets()[rows.start] as usize..list.offsets()[rows.end] as usize);
                items += rows.len();
            }
            if i32::try_from(items).is_err() { Err(too_many_items(site)) } else { check_items(site, cells) }
        }
        Some(DataType::Struct(fields)) => (0..fields.len()).try_for_each(|field| {
            check_items(
                site,
                cells.iter().map(|(array, rows)| (array.as_struct().column(field), rows.clone())).collect(),
            )
        }),
        _ => Ok(()),
    }
}

pub fn too_many_items(site: &'static Site) -> Error {
    Error::step(site, "overflow: the lists that this step holds together have over 2^31 items in all")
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
    if !rows.contains(&NONE) {
        return rows.into();
    }
    let nulls = Some(NullBuffer::new(BooleanBuffer::collect_bool(rows.len(), |index| rows[index] != NONE)));
    rows.iter_mut().for_each(|row| *row = if *row == NONE { 0 } else { *row });
    UInt32Array::new(rows.into(), nulls)
}

fn converted<T: Copy + Into<U>, U: Clone + Default>(values: &[T]) -> Cow<'static, [U]> {
    let mut converted = vec![U::default(); values.len()];
    let (cells, mut row) = (converted.as_mut_slice(), 0);
    while row < values.len() {
        cells[row] = values[row].into();
        row += 1;
    }
    Cow::Owned(converted)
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
