//! The boundary between the engine's storage and the Arrow types that files and other engines use.

#[cfg(feature = "files")]
mod convert;
mod inward;
mod leaves;
mod lists;
#[cfg(feature = "files")]
pub mod names;
mod outward;
mod shape;
#[cfg(test)]
pub(crate) mod tests;
mod undeclared;

use arrow_array::RecordBatch;
use arrow_schema::Schema;

#[cfg(feature = "files")]
pub use convert::{file_positions, import_from_file};
pub use outward::{export, export_with_views, exported_batch, record_batch, schema, schema_with_views};
pub use undeclared::with_undeclared;

use super::{Batch, Field, Unfit, print};

/// What [`import`] does with a column, or a struct's field, that is not declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Ignore,
    Refuse,
}

/// Each of `batches` as the columns `fields`, which are found by their outside names.
///
/// Any encoding of a declared type is accepted, and no value is changed. The error lists every way in which `schema`
/// differs from `fields`, or else names a value that does not fit. Its rows count from 1, through all the batches.
pub fn import(fields: &[Field], schema: &Schema, batches: &[RecordBatch], extra: Extra) -> Result<Vec<Batch>, Unfit> {
    let positions = shape::positions(fields, schema.fields(), extra)?;
    let mut imported = Vec::with_capacity(batches.len());
    let mut rows_before = 0;
    for (index, batch) in batches.iter().enumerate() {
        // An engine's batches do not always have the schema that it announces.
        let own = (batch.schema_ref().fields() != schema.fields())
            .then(|| shape::positions(fields, batch.schema_ref().fields(), extra))
            .transpose()
            .map_err(|unfit| Unfit(format!("batch {} differs from its table's schema: {unfit}", index + 1)))?;
        imported.push(stored(fields, own.as_ref().unwrap_or(&positions), batch, rows_before)?);
        rows_before += batch.num_rows();
    }
    Ok(imported)
}

/// The columns of `batch` at `positions`, whose types have been checked against `fields`.
fn stored(fields: &[Field], positions: &[usize], batch: &RecordBatch, rows_before: usize) -> Result<Batch, Unfit> {
    let column = |(field, &position): (&Field, &usize)| {
        inward::stored(batch.column(position), &field.ty, None).map_err(|fault| {
            let place = quoted(&format!("{}{}", field.outside_name(), fault.path));
            Unfit(format!("column {place}, row {}: {}", rows_before + fault.row + 1, fault.cause))
        })
    };
    Ok(Batch { columns: fields.iter().zip(positions).map(column).collect::<Result<_, _>>()?, rows: batch.num_rows() })
}

/// Foreign text as part of a message: harmless, on one line, and of bounded length.
pub fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    let end = text.char_indices().nth(MOST_CHARACTERS).map_or(text.len(), |(end, _)| end);
    print::harmless(&text[..end]).replace('\n', "\\n") + if end < text.len() { "…" } else { "" }
}

pub fn quoted(name: &str) -> String {
    format!("`{}`", excerpt(name))
}

/// The first few of `names`, and how many more there are.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const MOST_NAMES: usize = 20;
    let shown = names.by_ref().take(MOST_NAMES).map(quoted).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
