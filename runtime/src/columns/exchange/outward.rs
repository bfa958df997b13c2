//! Gives stored columns the Arrow types that most programs understand.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{
    Array, ArrayRef, BinaryArray, ListArray, MapArray, RecordBatch, RecordBatchOptions, StringArray, StringViewArray,
    StructArray, make_array,
};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Fields, Schema, SchemaRef};

use super::{excerpt, quoted};
use crate::columns::{Batch, Field, INLINE_BYTES, Kind, TimeUnit, Type, Unfit, take};

/// The schema of what [`export`] gives.
pub fn schema(fields: &[Field]) -> SchemaRef {
    Arc::new(Schema::new(outside_fields(fields)))
}

/// `batch` in ordinary Arrow types, under its outside names. It fails if a column holds over 2 GiB of text or bytes.
pub fn export(fields: &[Field], batch: &Batch) -> Result<RecordBatch, Unfit> {
    export_as(schema(fields), fields, batch)
}

/// Like [`export`], but a column of text stays in views, for a reader that would only unpack it again.
pub fn export_with_views(fields: &[Field], batch: &Batch) -> Result<RecordBatch, Unfit> {
    export_as(schema_with_views(fields), fields, batch)
}

/// The schema of what [`export_with_views`] gives.
pub fn schema_with_views(fields: &[Field]) -> SchemaRef {
    let outside = |field: &Field| match field.ty.kind {
        Kind::String => arrow_schema::Field::new(field.outside_name(), DataType::Utf8View, field.ty.nullable),
        _ => outside_field(field.outside_name(), &field.ty),
    };
    Arc::new(Schema::new(fields.iter().map(outside).collect::<Fields>()))
}

fn export_as(schema: SchemaRef, fields: &[Field], batch: &Batch) -> Result<RecordBatch, Unfit> {
    let batch = exported_batch(&schema, fields, batch)?;
    record_batch(schema, batch)
}

/// The first half of [`export`]: the columns in the types of `schema`.
pub fn exported_batch(schema: &Schema, fields: &[Field], batch: &Batch) -> Result<Batch, Unfit> {
    let column = |((array, field), outside): ((&ArrayRef, &Field), &arrow_schema::FieldRef)| {
        exported(array, &field.ty, outside.data_type())
            .map_err(|error| Unfit(format!("column {}: {}", quoted(field.outside_name()), cause(&error))))
    };
    let columns = batch.columns.iter().zip(fields).zip(schema.fields()).map(column).collect::<Result<_, _>>()?;
    Ok(Batch { columns, rows: batch.rows })
}

/// The second half of [`export`].
pub fn record_batch(schema: SchemaRef, Batch { columns, rows }: Batch) -> Result<RecordBatch, Unfit> {
    RecordBatch::try_new_with_options(schema, columns, &RecordBatchOptions::new().with_row_count(Some(rows)))
        .map_err(|error| Unfit(cause(&error)))
}

fn cause(error: &ArrowError) -> String {
    match error {
        ArrowError::OffsetOverflowError(bytes) => {
            format!("{bytes} bytes are more than the 2 GiB that one Arrow array holds; use smaller batches")
        }
        other => excerpt(&other.to_string()),
    }
}

fn outside_fields(fields: &[Field]) -> Fields {
    fields.iter().map(|field| outside_field(field.outside_name(), &field.ty)).collect()
}

fn outside_field(name: &str, ty: &Type) -> arrow_schema::Field {
    arrow_schema::Field::new(name, outside_type(&ty.kind), ty.nullable)
}

pub(super) fn outside_type(kind: &Kind) -> DataType {
    let outside_unit = |unit: &TimeUnit| match unit {
        TimeUnit::Micros => arrow_schema::TimeUnit::Microsecond,
        TimeUnit::Nanos => arrow_schema::TimeUnit::Nanosecond,
    };
    match kind {
        Kind::String | Kind::Enum(_) => DataType::Utf8,
        Kind::Bytes => DataType::Binary,
        Kind::Decimal { precision, scale } => DataType::Decimal128(*precision, scale.cast_signed()),
        Kind::Date => DataType::Date32,
        Kind::Timestamp(unit) => DataType::Timestamp(outside_unit(unit), Some("UTC".into())),
        Kind::NaiveDateTime(unit) => DataType::Timestamp(outside_unit(unit), None),
        Kind::TimeDelta(unit) => DataType::Duration(outside_unit(unit)),
        // Arrow's Map has no null keys, so a map whose key is an `Option` goes as a list of its entries.
        Kind::Map(entry) if !entry.children()[0].nullable => {
            DataType::Map(Arc::new(outside_field("entries", entry)), false)
        }
        Kind::List(item) | Kind::Map(item) => DataType::List(Arc::new(outside_field("item", item))),
        Kind::Struct(inner) => DataType::Struct(outside_fields(&inner.fields)),
        plain => plain.storage(),
    }
}

fn exported(array: &ArrayRef, ty: &Type, outside: &DataType) -> Result<ArrayRef, ArrowError> {
    match (&ty.kind, outside) {
        (Kind::String, DataType::Utf8) => packed_text(array),
        (Kind::Bytes, _) => {
            let cells = array.as_binary_view();
            let (offsets, bytes) = packed(cells.views(), cells.data_buffers(), cells.nulls())?;
            Ok(Arc::new(BinaryArray::try_new(offsets, bytes, cells.nulls().cloned())?))
        }
        (Kind::Enum(inner), _) => {
            let names: ArrayRef = Arc::new(StringViewArray::from_iter_values(inner.variants.iter().map(|it| it.1)));
            packed_text(&take(&names, array.as_primitive::<UInt32Type>()))
        }
        (Kind::List(item) | Kind::Map(item), DataType::List(field) | DataType::Map(field, _)) => {
            let list = array.as_list::<i32>();
            // A sliced list still holds its neighbours' items, which would be converted again for every slice.
            let (first, end) = (list.offsets()[0] as usize, list.offsets()[list.len()] as usize);
            let items = exported(&list.values().slice(first, end - first), item, field.data_type())?;
            let from_zero = || OffsetBuffer::from_lengths(list.offsets().lengths());
            let (offsets, nulls) =
                (if first == 0 { list.offsets().clone() } else { from_zero() }, list.nulls().cloned());
            Ok(if matches!(outside, DataType::Map(..)) {
                Arc::new(MapArray::try_new(field.clone(), offsets, items.as_struct().clone(), nulls, false)?)
            } else {
                Arc::new(ListArray::try_new(field.clone(), offsets, items, nulls)?)
            })
        }
        (Kind::Struct(inner), DataType::Struct(fields)) => {
            let columns = array.as_struct().columns().iter().zip(&inner.fields).zip(fields);
            let columns = columns.map(|((column, field), outside)| exported(column, &field.ty, outside.data_type()));
            let columns = columns.collect::<Result<_, _>>()?;
            Ok(Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                columns,
                array.nulls().cloned(),
                array.len(),
            )?))
        }
        _ if array.data_type() == outside => Ok(array.clone()),
        _ => Ok(make_array(array.to_data().into_builder().data_type(outside.clone()).build()?)),
    }
}

fn packed_text(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let cells = array.as_string_view();
    let (offsets, bytes) = packed(cells.views(), cells.data_buffers(), cells.nulls())?;
    // SAFETY: there is an offset for each cell and one more, and between two of them is a whole cell of text.
    Ok(Arc::new(unsafe { StringArray::new_unchecked(offsets, bytes, cells.nulls().cloned()) }))
}

/// The cells of `views` end to end in one buffer, and where each starts.
fn packed(
    views: &[u128],
    blocks: &[Buffer],
    nulls: Option<&NullBuffer>,
) -> Result<(OffsetBuffer<i32>, Buffer), ArrowError> {
    const INLINE: usize = INLINE_BYTES as usize;
    let (mut offsets, mut end) = (vec![0; views.len() + 1], 0);
    for row in 0..views.len() {
        end += if nulls.is_some_and(|nulls| nulls.is_null(row)) { 0 } else { views[row] as u32 as usize };
        offsets[row + 1] = end as i32;
    }
    if i32::try_from(end).is_err() {
        return Err(ArrowError::OffsetOverflowError(end));
    }
    // A short cell is copied with all of its view's room, which is quicker, and the next cell overwrites the excess.
    let mut bytes = Vec::with_capacity(end + INLINE);
    for row in 0..views.len() {
        let (view, start, end) = (views[row], offsets[row] as usize, offsets[row + 1] as usize);
        if end - start <= INLINE {
            bytes.extend_from_slice(&view.to_le_bytes()[4..]);
            bytes.truncate(end);
        } else {
            bytes.extend_from_slice(&blocks[(view >> 64) as u32 as usize][(view >> 96) as usize..][..end - start]);
        }
    }
    Ok((OffsetBuffer::new(offsets.into()), bytes.into()))
}
