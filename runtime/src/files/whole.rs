//! Whole tables to and from bytes, and the step `round_trip`.

use std::sync::Arc;

use super::{Format, Options, Origin};
use crate::columns::{Batch, Field, Unfit};
use crate::flow::Flow;
use crate::plan::{Arguments, Computed, Function, RowFault, Site};

/// All the rows of a file.
pub fn read_all(origin: &Origin, fields: &[Field], options: &Options) -> Result<Vec<Batch>, Unfit> {
    let wanted: Vec<_> = (0..fields.len()).collect();
    super::read(origin, fields, &wanted, options, 1)?.into_iter().flatten().collect()
}

/// The file that holds `batch`.
pub fn to_bytes(format: Format, fields: &[Field], batch: &Batch) -> Result<Vec<u8>, Unfit> {
    let mut bytes = Vec::new();
    let mut sink = super::sink(format, fields, Box::new(&mut bytes))?;
    sink.write(batch)?;
    sink.finish()?;
    Ok(bytes)
}

/// The rows of the file that has these `bytes`.
pub fn from_bytes(format: Format, fields: &[Field], bytes: Vec<u8>) -> Result<Batch, Unfit> {
    let options = Options { format: Some(format), ..Options::default() };
    Ok(Batch::concat(fields, &read_all(&Origin::Memory(bytes.into()), fields, &options)?))
}

impl Flow {
    /// Each batch is a file of its own, so the hidden columns stay with their rows, and the rows in their order.
    pub fn round_trip(&self, site: &'static Site, format: Format) -> Self {
        let fields: Vec<_> = self.plan.fields.iter().filter(|field| !field.is_hidden()).cloned().collect();
        if fields.is_empty() {
            return self.clone();
        }
        let (names, outputs) = (fields.iter().map(|field| field.name.clone()).collect(), fields.clone());
        let there_and_back = move |Arguments { columns, rows, .. }: Arguments<'_>| {
            let refusal = |why: String| RowFault::new(None, format!("no round trip through {format}: {why}"));
            let bytes = to_bytes(format, &fields, &Batch { columns: columns.to_vec(), rows });
            let back = bytes.and_then(|bytes| from_bytes(format, &fields, bytes)).map_err(|why| refusal(why.0))?;
            if back.rows != rows {
                return Err(refusal(format!("{rows} rows were written, and {} read", back.rows)));
            }
            Ok(Computed { columns: back.columns, ..Computed::default() })
        };
        self.map(site, &[Function::new(site, names, outputs, Arc::new(there_and_back))])
    }
}
