//! Batches as DataFusion holds them.
//!
//! Text travels packed. A view keeps the whole buffer that it points into, which would be spilled, sent and counted
//! against the memory limit with every few rows.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef, Schema, SchemaRef};
use datafusion::common::Result;
use pipeline_test::job::Batch;

pub fn name(column: usize) -> String {
    format!("c{column}")
}

/// `ty` with packed text and bytes in place of views, and the reverse.
fn swapped(ty: &DataType) -> DataType {
    let field = |field: &FieldRef| Arc::new(Field::clone(field).with_data_type(swapped(field.data_type())));
    match ty {
        DataType::Utf8View => DataType::LargeUtf8,
        DataType::LargeUtf8 => DataType::Utf8View,
        DataType::BinaryView => DataType::LargeBinary,
        DataType::LargeBinary => DataType::BinaryView,
        DataType::List(item) => DataType::List(field(item)),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(field).collect()),
        other => other.clone(),
    }
}

/// For batches whose columns have these types in a piece.
pub fn schema(types: &[DataType]) -> SchemaRef {
    let field = |(column, ty)| Field::new(name(column), swapped(ty), true);
    Arc::new(Schema::new(types.iter().enumerate().map(field).collect::<Vec<_>>()))
}

/// `batch` in copies of at most `rows` rows. A slice would count as all that it was cut from.
pub fn sent<'a>(
    batch: &'a Batch,
    schema: &'a SchemaRef,
    rows: usize,
) -> impl Iterator<Item = Result<RecordBatch>> + 'a {
    (0..batch.rows).step_by(rows).map(move |start| {
        let copy = batch.take(&(start as u32..batch.rows.min(start + rows) as u32).collect());
        let columns = copy.columns.iter().zip(schema.fields()).map(|(column, field)| cast(column, field.data_type()));
        Ok(RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)?)
    })
}

pub fn received(columns: &[datafusion::arrow::array::ArrayRef], rows: usize) -> Result<Batch> {
    let columns = columns.iter().map(|column| cast(column, &swapped(column.data_type())));
    Ok(Batch { columns: columns.collect::<Result<_, _>>()?, rows })
}
