//! A file's own columns and types, for a caller that allows no conversion.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Fields, Schema};

use super::{Format, Origin, decode};
use crate::columns::Unfit;

/// There is always a batch, so that an empty file has its columns.
pub fn parquet(path: &Path) -> Result<Vec<RecordBatch>, Unfit> {
    let (origin, columns) = (Origin::Path(path.into()), RefCell::new(Fields::empty()));
    let all = |found: &Fields| {
        columns.replace(found.clone());
        Ok((0..found.len()).collect())
    };
    let batches: Vec<_> = decode::guarded(&origin, Format::Parquet, || {
        super::parquet::read(&origin, &all, 1)?.into_iter().flat_map(|stretch| stretch.batches).collect()
    })?;
    Ok(if batches.is_empty() { vec![RecordBatch::new_empty(Arc::new(Schema::new(columns.take())))] } else { batches })
}
