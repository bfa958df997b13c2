//! Gives a column another encoding of its type: with or without `Option`, other decimal places, another time unit.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, StructArray};

use super::{Builder, Kind, Reader, Rounding, Type, Unfit};

/// `array` as the type `to`, which has a [`Type::common`] with `from`. The error has the row that does not fit.
pub fn recode(array: &ArrayRef, from: &Type, to: &Type, rounding: Rounding) -> Result<ArrayRef, (usize, Unfit)> {
    if !to.nullable
        && from.nullable
        && let Some(row) = array.nulls().and_then(|nulls| nulls.iter().position(|valid| !valid))
    {
        return Err((row, Unfit(format!("it is null, and its type `{to}` is no `Option`"))));
    }
    if from.kind == to.kind {
        return Ok(array.clone());
    }
    match (&from.kind, &to.kind) {
        (Kind::List(from), Kind::List(to)) | (Kind::Map(from), Kind::Map(to)) => {
            let list = array.as_list::<i32>();
            let offsets = list.value_offsets();
            // A sliced list still holds its neighbours' items, which must not be able to fail.
            let first = offsets[0] as usize;
            let items = list.values().slice(first, offsets[list.len()] as usize - first);
            let row_of = |item: usize| offsets.partition_point(|&start| start as usize <= first + item) - 1;
            let items = recode(&items, from, to, rounding).map_err(|(item, unfit)| (row_of(item), unfit))?;
            let offsets = arrow_buffer::OffsetBuffer::from_lengths(list.offsets().lengths());
            Ok(Arc::new(ListArray::new(to.item_storage(), offsets, items, list.nulls().cloned())))
        }
        (Kind::Struct(from), Kind::Struct(to)) => {
            let columns = array.as_struct().columns().iter().zip(from.fields.iter().zip(&to.fields));
            let columns = columns.map(|(column, (from, to))| recode(column, &from.ty, &to.ty, rounding));
            Ok(Arc::new(StructArray::new(to.storage(), columns.collect::<Result<_, _>>()?, array.nulls().cloned())))
        }
        _ => {
            let reader = Reader::new(array, from);
            let mut builder = Builder::new(to, array.len(), rounding);
            for row in 0..array.len() {
                if reader.is_null(row) {
                    builder.push_null();
                } else {
                    builder.push_scaled(reader.integer(row), from.kind.places()).map_err(|unfit| (row, unfit))?;
                }
            }
            Ok(builder.finish())
        }
    }
}
