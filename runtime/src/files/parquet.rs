//! Parquet, read by row group.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetStatisticsPolicy;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};

use super::decode::{self, Choose, Decoded, Problem, Stretch};
use super::runs::{self, Run, Store};
use super::{MOST_NESTING, Origin, Sink};
use crate::columns::{Field, Unfit, exchange};
use crate::engine::Settings;

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Self {
        Self::Damaged(error.to_string())
    }
}

pub fn read(origin: &Origin, choose: Choose, parts: usize) -> Decoded<Vec<Stretch>> {
    match origin.clone() {
        Origin::Memory(bytes) => row_groups(move || Ok(bytes.clone()), choose, parts),
        Origin::Path(path) if origin.size().is_some() => row_groups(move || File::open(&path), choose, parts),
        _ => read(&decode::in_memory(Vec::new(), &mut origin.from(0)?)?, choose, parts),
    }
}

/// Each stretch calls `open` for itself, since clones of a `File` share their position.
fn row_groups<T: ChunkReader + 'static>(
    open: impl Fn() -> std::io::Result<T> + Clone + Send + 'static,
    choose: Choose,
    parts: usize,
) -> Decoded<Vec<Stretch>> {
    let metadata = metadata(&open()?)?;
    let columns = ProjectionMask::roots(metadata.parquet_schema(), choose(metadata.schema().fields())?);
    let groups = metadata.metadata().row_groups();
    let rows = groups.iter().map(|group| decode::count(group.num_rows())).collect::<Decoded<Vec<_>>>()?;
    if rows.iter().sum::<usize>() != decode::count(metadata.metadata().file_metadata().num_rows())? {
        return decode::damaged("its row groups do not add up to its number of rows");
    }
    for group in groups {
        let mut chunks = group.columns().iter().enumerate().filter(|(leaf, _)| columns.leaf_included(*leaf));
        if chunks.any(|(_, chunk)| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO)) {
            return Err(Problem::Other("Brotli and LZO are not read; use Snappy, gzip, LZ4 or Zstandard".into()));
        }
    }
    let reader = move |groups: Range<usize>| -> Decoded<ParquetRecordBatchReader> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(open()?, metadata);
        let builder = builder.with_row_groups(groups.collect()).with_projection(columns);
        Ok(builder.with_batch_size(Settings::default().batch_rows).build()?)
    };
    Ok(decode::stretches(&rows, parts, |groups| Ok(reader(groups)?.map(|batch| Ok(batch?)))))
}

fn metadata(file: &impl ChunkReader) -> Decoded<ArrowReaderMetadata> {
    // A list or a map takes two groups.
    if super::parquet_depth::depth(file).is_some_and(|groups| groups > 2 * MOST_NESTING + 1) {
        return Err(decode::too_deep());
    }
    let options = ArrowReaderOptions::new().with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
    let mut metadata = ArrowReaderMetadata::load(file, options.clone())?;
    let leaves = metadata.parquet_schema().columns();
    if leaves.iter().any(|leaf| leaf.physical_type() == Physical::INT96) {
        let schema = SchemaDescriptor::new(int96_as_bytes(&metadata.parquet_schema().root_schema_ptr())?);
        metadata = ArrowReaderMetadata::load(file, options.with_parquet_schema(Arc::new(schema)))?;
    }
    let viewed = Schema::new(metadata.schema().fields().iter().map(viewed).collect::<Vec<_>>());
    let options = ArrowReaderOptions::new().with_schema(Arc::new(viewed));
    Ok(ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)?)
}

/// Arrow's reader wraps an INT96 time that is too far from 1970, or cuts off its nanoseconds, and says nothing.
/// Twelve bytes are encoded alike, and can be converted exactly.
fn int96_as_bytes(node: &TypePtr) -> Result<TypePtr, ParquetError> {
    let basic_info = node.get_basic_info().clone();
    Ok(Arc::new(match &**node {
        Node::GroupType { fields, .. } => {
            Node::GroupType { basic_info, fields: fields.iter().map(int96_as_bytes).collect::<Result<_, _>>()? }
        }
        Node::PrimitiveType { physical_type: Physical::INT96, .. } => {
            let bytes = Node::primitive_type_builder(node.name(), Physical::FIXED_LEN_BYTE_ARRAY).with_length(12);
            bytes.with_repetition(basic_info.repetition()).build()?
        }
        other => other.clone(),
    }))
}

/// Asks for text and bytes as views of the pages, which is how the engine holds them.
fn viewed(field: &FieldRef) -> FieldRef {
    let values = match field.data_type() {
        DataType::Dictionary(_, values) => values,
        plain => plain,
    };
    let ty = match values {
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(ty))
}

pub fn sink<'a>(fields: &[Field], out: Box<dyn Write + Send + 'a>) -> Result<Box<dyn Sink + 'a>, Unfit> {
    const ROW_GROUP_BYTES: usize = 16 << 20;
    // Each row group of a column with few repeats fills a dictionary, to no use, before it gives up.
    const DICTIONARY_BYTES: usize = 256 << 10;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let properties = properties.set_dictionary_page_size_limit(DICTIONARY_BYTES).build();
    let writer = ArrowWriter::try_new(out, exchange::schema(fields), Some(properties));
    let (file, columns) = writer.and_then(ArrowWriter::into_serialized_writer).map_err(unwritten)?;
    let fields = fields.to_vec();
    Ok(runs::sink(ROW_GROUP_BYTES, move |run| row_group(&fields, &columns, run), file))
}

fn row_group(
    fields: &[Field],
    columns: &ArrowRowGroupWriterFactory,
    run: &Run,
) -> Result<Vec<ArrowColumnChunk>, Unfit> {
    if run.batches.is_empty() {
        return Ok(Vec::new());
    }
    // Only encryption asks for the group's number.
    let mut writers = columns.create_column_writers(0).map_err(unwritten)?;
    for batch in &run.batches {
        let (batch, mut writers) = (exchange::export(fields, batch)?, writers.iter_mut());
        for (field, column) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            let leaves = compute_leaves(field, column).map_err(unwritten)?;
            leaves.iter().zip(&mut writers).try_for_each(|(leaf, writer)| writer.write(leaf)).map_err(unwritten)?;
        }
    }
    writers.into_iter().map(|writer| writer.close().map_err(unwritten)).collect()
}

impl<W: Write + Send> Store<Vec<ArrowColumnChunk>> for SerializedFileWriter<W> {
    fn put(&mut self, chunks: Vec<ArrowColumnChunk>) -> Result<(), Unfit> {
        if chunks.is_empty() {
            return Ok(());
        }
        let mut group = self.next_row_group().map_err(unwritten)?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group)).map_err(unwritten)?;
        group.close().map(drop).map_err(unwritten)
    }

    fn finish(self) -> Result<(), Unfit> {
        self.into_inner().map_err(unwritten)?.flush().map_err(|error| Unfit(error.to_string()))
    }
}

fn unwritten(error: ParquetError) -> Unfit {
    Unfit(match error {
        ParquetError::External(cause) => cause.to_string(),
        other => other.to_string(),
    })
}
