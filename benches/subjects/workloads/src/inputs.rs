//! The tables and files of a workload.

use std::collections::HashMap;
use std::fs::File;

use anyhow::{Context, Result};
use arrow_ipc::reader::FileReader;
use pipeline_test::RecordBatch;

pub struct Inputs(HashMap<String, String>);

impl Inputs {
    /// From arguments of the form `NAME=PATH`.
    pub fn new(arguments: &[String]) -> Result<Self> {
        let pair = |argument: &String| {
            let (name, path) = argument.split_once('=').with_context(|| format!("{argument:?} is not NAME=PATH"))?;
            Ok((name.to_owned(), path.to_owned()))
        };
        arguments.iter().map(pair).collect::<Result<_>>().map(Self)
    }

    /// One of the workload's files, or with the name `output` the file to write.
    pub fn path(&self, name: &str) -> &str {
        self.0.get(name).unwrap_or_else(|| panic!("the workload has no input {name}"))
    }

    /// One of the workload's tables, in memory.
    pub fn table(&self, name: &str) -> Vec<RecordBatch> {
        let read = || Ok(FileReader::try_new(File::open(self.path(name))?, None)?.collect::<Result<_, _>>()?);
        read().unwrap_or_else(|error: anyhow::Error| panic!("reading {name}: {error}"))
    }
}
