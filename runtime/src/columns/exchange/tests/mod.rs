mod encodings;
mod refusals;
pub mod round_trip;

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, ListArray, RecordBatch, StringArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::FieldRef;

use super::{Extra, import};
use crate::columns::{Field, Reader, Type, Value, print};

fn field<V: Value>(name: &str) -> Field {
    Field::new(name, V::column_type())
}

fn device() -> Type {
    Type::enumeration("Device", &[("Phone", "phone"), ("Laptop", "laptop")], &[0, 1])
}

fn geo() -> Type {
    Type::structure("Geo", vec![field::<i64>("lat").renamed("Lat"), field::<String>("name")])
}

fn numbers(values: &[i64]) -> ArrayRef {
    Arc::new(Int64Array::from(values.to_vec()))
}

fn texts(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn item(values: &ArrayRef) -> FieldRef {
    Arc::new(arrow_schema::Field::new("element", values.data_type().clone(), true))
}

fn list(lengths: &[usize], values: ArrayRef) -> ListArray {
    ListArray::new(item(&values), OffsetBuffer::from_lengths(lengths.iter().copied()), values, None)
}

fn structure(columns: &[(&str, ArrayRef)]) -> StructArray {
    RecordBatch::try_from_iter(columns.iter().cloned()).unwrap().into()
}

fn entries(keys: ArrayRef, values: ArrayRef) -> ArrayRef {
    Arc::new(structure(&[("value", values), ("key", keys)]))
}

/// `array` with its values still in place under the rows that are not `valid`.
fn masked(array: impl Array, valid: &[bool]) -> ArrayRef {
    arrow_select::nullif::nullif(&array, &valid.iter().map(|valid| Some(!valid)).collect()).unwrap()
}

fn cells(array: &ArrayRef, ty: &Type) -> String {
    let reader = Reader::new(array, ty);
    (0..array.len()).map(|row| print::cell(&reader, row)).collect::<Vec<_>>().join(", ")
}

/// Imports `array` as the column `c`.
fn try_import(ty: &Type, array: impl Array) -> Result<ArrayRef, String> {
    let batch = RecordBatch::try_from_iter([("c", array.slice(0, array.len()))]).unwrap();
    let batches = import(&[Field::new("c", ty.clone())], &batch.schema(), &[batch], Extra::Refuse).map_err(|e| e.0)?;
    let column = batches[0].columns[0].clone();
    assert_eq!(column.data_type(), &ty.kind.storage());
    column.to_data().validate_full().unwrap();
    Ok(column)
}
