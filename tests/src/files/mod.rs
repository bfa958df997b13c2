//! Files as inputs and as expected tables.

mod conversions;
mod damage;
mod every_type;
mod public;
mod python;
mod syntax;
mod update;

use std::path::PathBuf;

use pipeline_test::prelude::*;
use tempfile::TempDir;

/// `table` in a file called `name`, which lasts as long as the folder.
fn written<S>(table: &Table<S>, name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    table.write(&path).unwrap();
    (folder, path)
}
