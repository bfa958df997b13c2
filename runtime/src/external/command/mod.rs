//! `extern "command"`: a program that reads and writes Parquet files in a folder of its own.

mod process;
mod spark;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use arrow_array::RecordBatch;
use tempfile::TempDir;

use super::{Fault, Run};
use crate::columns::{Field, Unfit};
use crate::files::{self, Format, as_written};

/// The folder of one run. Dropping it removes it.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Self, Fault> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("pipeline-test-").tempdir();
        folder.map(Self).map_err(|error| Fault::table(format!("cannot make a temporary folder: {error}")))
    }

    fn path(&self, name: &str) -> Result<String, Fault> {
        let path = self.0.path().join(name).into_os_string();
        path.into_string().map_err(|path| Fault::table(format!("the temporary path {path:?} is not UTF-8")))
    }

    /// Writes a table, and gives its path.
    pub fn input(&self, run: &Run<'_>, table: usize, name: &str) -> Result<String, Fault> {
        let path = self.path(&format!("input-{name}.parquet"))?;
        let write = || {
            let file = File::create(&path).map_err(|error| Unfit(error.to_string()))?;
            let mut sink = files::sink(Format::Parquet, &run.callee.inputs[table], Box::new(file))?;
            sink.write(&run.tables[table])?;
            sink.finish()
        };
        write().map(|()| path).map_err(|error| Fault::table(format!("cannot write `{name}` as Parquet: {error}")))
    }

    /// Where the command is to write a result.
    pub fn output(&self, result: usize) -> Result<String, Fault> {
        self.path(&format!("output-{result}.parquet"))
    }

    /// Runs the command, and gives `run` its results. The first of `words` is the program.
    pub fn execute(self, run: &mut Run<'_>, words: &[String], timeout: Duration) -> Result<(), Fault> {
        let stderr = process::run(words, self.0.path(), timeout)?;
        let count = run.callee.outputs.len();
        for result in 0..count {
            let (path, program) = (self.output(result)?, &words[0]);
            let name = if count == 1 { "output".into() } else { format!("output.{result}") };
            if !Path::new(&path).exists() {
                return Err(Fault::table(format!("`{program}` succeeded, but wrote nothing to `{name}`{stderr}")));
            }
            let batches = read(Path::new(&path), &run.callee.outputs[result].1)
                .map_err(|error| Fault::table(format!("cannot read `{name}` as Parquet: {error}{stderr}")))?;
            run.give(&batches);
        }
        Ok(())
    }
}

/// The rows of a file, or of a folder's files in the order of their names.
fn read(path: &Path, declared: &[Field]) -> Result<Vec<RecordBatch>, Unfit> {
    let mut batches = Vec::new();
    for file in if path.is_dir() { part_files(path)? } else { vec![path.into()] } {
        let (written, is_sparks) = (as_written::parquet(&file)?, spark::wrote(&file));
        for batch in written {
            batches.push(spark::restored(&batch, declared, is_sparks)?);
        }
    }
    Ok(batches)
}

fn part_files(folder: &Path) -> Result<Vec<PathBuf>, Unfit> {
    let names = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.map_err(|error| Unfit(error.to_string()))?;
    // Such as `_SUCCESS` and `.part-0.crc`.
    names.retain(|name| !matches!(name.as_encoded_bytes().first(), Some(b'_' | b'.')));
    names.sort();
    match names.iter().find(|name| folder.join(name).is_dir()) {
        Some(name) => Err(Unfit(format!("it has the folder {name:?}; write it without partition columns"))),
        None if names.is_empty() => Err(Unfit("the folder has no part files".into())),
        None => Ok(names.iter().map(|name| folder.join(name)).collect()),
    }
}

/// A word that is written in the source. If it names a file of the user's `package` it becomes that file's whole path,
/// since the command runs elsewhere. A folder needs a `/`, or a word such as `tests` would be taken for one.
pub fn in_package(package: Option<&str>, word: &str) -> String {
    let path = Path::new(package.unwrap_or(".")).join(word);
    let is_meant = path.is_file() || (word.contains('/') && path.is_dir());
    let whole = std::path::absolute(path).ok().filter(|_| is_meant);
    whole.and_then(|path| path.into_os_string().into_string().ok()).unwrap_or_else(|| word.into())
}
