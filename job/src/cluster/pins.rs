//! What the tables of a job were when it started. The client notes that as it plans, and the executors follow it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use pipeline_test::Files;
use pipeline_test::job::Pinned;
use serde::{Deserialize, Serialize};

use crate::Failure;

#[derive(Clone, Serialize, Deserialize)]
pub struct Pins {
    /// The client's, in which relative paths start.
    pub folder: PathBuf,
    files: RefCell<BTreeMap<String, Pinned>>,
    #[cfg(feature = "delta")]
    versions: RefCell<BTreeMap<String, u64>>,
}

fn noted<T: Clone>(
    pins: &RefCell<BTreeMap<String, T>>,
    table: &str,
    find: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut pins = pins.borrow_mut();
    if !pins.contains_key(table) {
        pins.insert(table.into(), find()?);
    }
    Ok(pins[table].clone())
}

impl Pins {
    pub fn new() -> Result<Self, Failure> {
        Ok(Self {
            folder: std::env::current_dir().map_err(|cause| Failure::at(".".as_ref(), cause))?,
            files: RefCell::default(),
            #[cfg(feature = "delta")]
            versions: RefCell::default(),
        })
    }

    pub fn files(&self, table: &str, files: Files) -> Result<Files, Failure> {
        let pinned = noted(&self.files, table, || Ok(files.pin()?))?;
        Ok(files.pinned(self.folder.clone(), pinned))
    }

    #[cfg(feature = "delta")]
    pub fn delta(&self, table: &str, delta: crate::Delta) -> Result<crate::Delta, Failure> {
        let version = Some(noted(&self.versions, table, || Ok(delta.latest_version()?))?);
        Ok(crate::Delta { path: self.folder.join(&delta.path), version, ..delta })
    }
}
