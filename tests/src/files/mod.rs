//! Files as inputs and as expected tables.

mod conversions;
mod damage;
mod every_type;
mod large;
mod public;
mod python;
mod syntax;
mod update;

use std::path::PathBuf;

use pipeline_test::__private::Field;
use pipeline_test::files::{self, Format, Options, Origin};
use pipeline_test::prelude::*;
use tempfile::TempDir;

/// `table` in a file called `name`, which lasts as long as the folder.
fn written<S>(table: &Table<S>, name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    table.write(&path).unwrap();
    (folder, path)
}

/// How many rows each part of a file has, when it is read in at most so many `parts`.
fn rows_of_parts(format: Format, bytes: Bytes, fields: &[Field], parts: usize) -> Result<Vec<usize>, String> {
    let (options, wanted) = (Options { format: Some(format), ..Options::default() }, Vec::from_iter(0..fields.len()));
    let parts = files::read(&Origin::Memory(bytes), fields, &wanted, &options, parts).map_err(|unfit| unfit.0)?;
    parts.into_iter().map(|part| part.map(|batch| Ok(batch.map_err(|unfit| unfit.0)?.rows)).sum()).collect()
}
