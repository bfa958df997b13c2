//! Delta tables in folders on this machine.

mod read;
mod write;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use deltalake::{DeltaTable, DeltaTableBuilder};
use pipeline_test::job::{self, Output};
pub use read::Delta;
use tokio::runtime::{Builder, Runtime};
pub use write::{Change, Target};

use crate::Failure;
use crate::runner::Runner;

pub static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().enable_all().build().expect("threads can be started"));

const LOG: &str = "_delta_log";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// `deltalake` would take `%20` for a space, and so use another folder.
fn plain_text(folder: &Path) -> Outcome<&str> {
    let text = folder.to_str().filter(|text| !text.contains('%'));
    Ok(text.ok_or("the path of a Delta table is UTF-8, and cannot have `%` in it")?)
}

/// The table in `folder`, which must exist. Nothing is read yet.
fn located(folder: &Path) -> Outcome<DeltaTable> {
    let url = delta_kernel::try_parse_uri(plain_text(&folder.canonicalize()?)?)?;
    Ok(DeltaTableBuilder::from_url(url)?.build()?)
}

/// Refuses a folder that two of `outputs` name, or that is among `inputs`.
pub fn check_distinct(outputs: &[&Path], inputs: &[PathBuf]) -> Result<(), Failure> {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    for (index, folder) in outputs.iter().enumerate() {
        if inputs.iter().any(|input| real(input) == real(folder)) {
            return Err(Failure::at(folder, "this table is also an input"));
        }
        if outputs[..index].iter().any(|earlier| real(earlier) == real(folder)) {
            return Err(Failure::at(folder, "another result goes there too"));
        }
    }
    Ok(())
}

/// Replaces the rows of each of `tables` with its result, in one commit each. No commit is made until all the rows are
/// on the disk, and `write_others` has written the `others`.
pub fn replace_all(
    runner: &Runner,
    tables: &[(Output, PathBuf)],
    others: &[Output],
    inputs: &[PathBuf],
    write_others: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    if tables.is_empty() {
        return write_others();
    }
    check_distinct(&tables.iter().map(|(_, folder)| folder.as_path()).collect::<Vec<_>>(), inputs)?;
    let plans =
        tables.iter().map(|(output, _)| output).chain(others).map(Output::plan).collect::<Result<Vec<_>, _>>()?;
    job::keep_shared(plans.iter().copied())?;
    let mut targets = Vec::new();
    for (plan, (_, folder)) in plans.iter().zip(tables) {
        let mut target = Target::open(folder, &plan.fields)?;
        match runner {
            #[cfg(feature = "cluster")]
            Runner::Cluster(cluster) => {
                let delivery = crate::cluster::Delivery::Delta(cluster.pins.folder.join(folder));
                target.adopt(&cluster.deliver(plan, delivery)?)?;
            }
            _ => target.fill(&mut |sink| runner.engine().stream(plan, sink))?,
        }
        targets.push(target);
    }
    write_others()?;
    targets.iter_mut().try_for_each(|target| target.commit(Change::Replace, None))
}

/// Writes the data files of a table that another process has opened, and lists them for [`Target::adopt`].
#[cfg(feature = "cluster")]
pub fn stage(folder: &Path, fields: &[job::Field], rows: job::Rows<'_>) -> Result<Vec<u8>, pipeline_test::Error> {
    if !folder.join(LOG).is_dir() {
        return Err(Failure::at(folder, "an executor must reach the table at the same path").into());
    }
    let mut target = Target::open(folder, fields)?;
    target.fill(rows)?;
    Ok(target.listed()?)
}
