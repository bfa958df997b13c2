//! The types that Spark writes in place of ours: INT96 for a time, and the next wider signed integer for an unsigned one.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, RecordBatch};
use arrow_schema::DataType;
use parquet::file::metadata::ParquetMetaDataReader;

use crate::columns::exchange::{export, import_from_file};
use crate::columns::{Field, Kind, Unfit};

pub fn wrote(file: &Path) -> bool {
    let metadata = File::open(file).ok().and_then(|file| ParquetMetaDataReader::new().parse_and_finish(&file).ok());
    let mut notes = metadata.iter().filter_map(|metadata| metadata.file_metadata().key_value_metadata()).flatten();
    notes.any(|note| note.key == "org.apache.spark.version")
}

/// Gives such columns their `declared` types back. Other programs write INT96 too, but have no need to widen.
pub fn restored(batch: &RecordBatch, declared: &[Field], is_sparks: bool) -> Result<RecordBatch, Unfit> {
    let mut columns = Vec::new();
    for (index, (found, column)) in batch.schema_ref().fields().iter().zip(batch.columns()).enumerate() {
        let field = declared.iter().find(|field| field.outside_name() == found.name());
        let column = match (field, field.filter(|_| is_sparks).map(|field| &field.ty.kind), column.data_type()) {
            (Some(field), _, ty) if has_int96(ty) => {
                let (field, alone) = (std::slice::from_ref(field), batch.project(&[index]).expect("it is a column"));
                Ok(export(field, &import_from_file(field, &alone, 0)?)?.column(0).clone())
            }
            (_, Some(Kind::U8), DataType::Int16) => narrowed::<Int16Type, UInt8Type>(column),
            (_, Some(Kind::U16), DataType::Int32) => narrowed::<Int32Type, UInt16Type>(column),
            (_, Some(Kind::U32), DataType::Int64) => narrowed::<Int64Type, UInt32Type>(column),
            (_, Some(Kind::U64), DataType::Decimal128(20, 0)) => narrowed::<Decimal128Type, UInt64Type>(column),
            _ => Ok(column.clone()),
        };
        let unfit = |value| Unfit(format!("column `{}`: {value} does not fit its unsigned type", found.name()));
        columns.push((found.name(), column.map_err(unfit)?, true));
    }
    RecordBatch::try_from_iter_with_nullable(columns).map_err(|error| Unfit(error.to_string()))
}

/// The reader gives an INT96 as its twelve bytes.
fn has_int96(ty: &DataType) -> bool {
    match ty {
        DataType::List(inner) | DataType::Map(inner, _) => has_int96(inner.data_type()),
        DataType::Struct(fields) => fields.iter().any(|field| has_int96(field.data_type())),
        _ => *ty == DataType::FixedSizeBinary(12),
    }
}

/// The error is a value that does not fit.
fn narrowed<Wide, Narrow>(column: &ArrayRef) -> Result<ArrayRef, i128>
where
    Wide: ArrowPrimitiveType<Native: Into<i128>>,
    Narrow: ArrowPrimitiveType<Native: TryFrom<i128>>,
{
    let narrow = |value: Wide::Native| Narrow::Native::try_from(value.into()).map_err(|_| value.into());
    Ok(Arc::new(column.as_primitive::<Wide>().try_unary::<_, Narrow, _>(narrow)?))
}
