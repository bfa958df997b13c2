//! When two cells are the same key, and which comes first.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, ListArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_row::{RowConverter, Rows, SortField};
use arrow_schema::{DataType, SortOptions};

/// The array with each `-0.0` as `0.0` and every NaN as the same positive NaN, at any depth. Two cells of it are the
/// same key exactly when their bits are equal.
pub fn canonical(array: &ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Float32 => {
            let floats = array.as_primitive::<Float32Type>();
            Arc::new(floats.unary::<_, Float32Type>(|x| if x.is_nan() { f32::NAN.abs() } else { x + 0.0 }))
        }
        DataType::Float64 => {
            let floats = array.as_primitive::<Float64Type>();
            Arc::new(floats.unary::<_, Float64Type>(|x| if x.is_nan() { f64::NAN.abs() } else { x + 0.0 }))
        }
        DataType::List(item) => {
            let list = array.as_list::<i32>();
            // A sliced list still holds its neighbours' items, which would be copied again for every slice.
            let (first, end) = (list.offsets()[0] as usize, list.offsets()[list.len()] as usize);
            let items = canonical(&list.values().slice(first, end - first));
            let offsets = OffsetBuffer::from_lengths(list.offsets().lengths());
            Arc::new(ListArray::new(item.clone(), offsets, items, list.nulls().cloned()))
        }
        DataType::Struct(fields) => {
            let columns = array.as_struct().columns().iter().map(canonical).collect();
            Arc::new(StructArray::new(fields.clone(), columns, array.nulls().cloned()))
        }
        _ => array.clone(),
    }
}

/// Turns rows into bytes that are equal for equal keys, and that sort as `sort_by` does: nulls last in both
/// directions, NaN as the largest number.
pub struct KeyEncoder(RowConverter);

const SUPPORTED: &str = "the row format supports every column type";

impl KeyEncoder {
    /// Takes each column's storage, and whether it sorts in descending order.
    pub fn new(columns: impl IntoIterator<Item = (DataType, bool)>) -> Self {
        let field = |(storage, descending)| {
            SortField::new_with_options(storage, SortOptions { descending, nulls_first: false })
        };
        Self(RowConverter::new(columns.into_iter().map(field).collect()).expect(SUPPORTED))
    }

    pub fn encode(&self, columns: &[ArrayRef]) -> Rows {
        self.0.convert_columns(&columns.iter().map(canonical).collect::<Vec<_>>()).expect(SUPPORTED)
    }
}
