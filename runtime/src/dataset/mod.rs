//! Files into and out of a pipeline that plain Rust calls. They stream, so they need not fit in memory.

mod listing;
mod output;
mod partition;
mod passing;
mod pinned;
mod source;
mod spool;
mod target;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use output::{Destination, Embedded, Engine, Output, Rows, previews, write_all, write_draft};
pub use pinned::Pinned;

use crate::IntoTable;
use crate::columns::{Field, Unfit, print};
use crate::files::Options;
use crate::flow::{Flow, Given};
use crate::plan::{Error, Plan, Site, Step};
use listing::Listing;
use source::{FileSource, Input};

/// Files as a table for a pipeline. They are read while it runs, and only the columns that it uses are decoded.
///
/// A path is a file, a glob, a folder with or without `key=value` partitions, or `-` for standard input.
///
/// ```no_run
/// use pipeline_test::Files;
/// use pipeline_test::prelude::*;
///
/// pipeline! {
///     fn hosts(visits: { host: String }) -> { host: String, n: i64 } { visits.group_by(host).agg(n = count()) }
/// }
///
/// hosts(Files::new("logs/*.tsv")).write("hosts.parquet")?;
/// # Ok::<(), pipeline_test::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Files {
    paths: Vec<PathBuf>,
    options: Options,
    only_declared: bool,
    rows_read: Arc<AtomicU64>,
    /// In place of what `paths` stand for now, with the folder that a relative path starts in.
    pinned: Option<Arc<(PathBuf, Pinned)>>,
}

impl Files {
    /// The files that one path stands for, in the order of their names.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::all([path])
    }

    /// The files of each path in turn. With no path, the table is empty.
    pub fn all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().into()).collect();
        Self { paths, options: Options::default(), only_declared: false, rows_read: Arc::default(), pinned: None }
    }

    /// Says how to read them: the format, whether there is a header, and what is ambiguous in text.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Leaves out the columns that a `..` pipeline does not declare, which it would otherwise pass through.
    #[must_use]
    pub fn only_declared(self) -> Self {
        Self { only_declared: true, ..self }
    }

    /// How many rows have been read so far, by this value and its clones. Another thread may ask during a run.
    pub fn rows_read(&self) -> u64 {
        self.rows_read.load(Relaxed)
    }

    /// The files that the paths stand for now. A pipe is refused.
    #[doc(hidden)]
    pub fn pin(&self) -> Result<Pinned, Unfit> {
        pinned::pinned(&self.paths)
    }

    /// Reads what `pin` gave in a process whose folder was `folder`. A file that has changed since is an error.
    #[doc(hidden)]
    #[must_use]
    pub fn pinned(self, folder: PathBuf, files: Pinned) -> Self {
        Self { pinned: Some(Arc::new((folder, files))), ..self }
    }

    fn flow(self, site: &'static Site, declared: &[Field], passes: bool) -> Result<Flow, Unfit> {
        let Self { paths, options, only_declared, rows_read, pinned } = self;
        let (listing, inputs): (_, Vec<_>) = match pinned.as_deref() {
            Some((folder, files)) => {
                let inputs = files.iter().map(|(path, stamp)| Arc::new(Input::pinned(path, folder, *stamp)));
                (Listing::default(), inputs.collect())
            }
            None => {
                let listing = Listing::of(&paths)?;
                let inputs = listing.files.iter().map(|path| Arc::new(Input::new(path))).collect();
                (listing, inputs)
            }
        };
        let fields =
            if passes && !only_declared { passing::fields(&inputs, declared, &options)? } else { declared.to_vec() };
        let source = Arc::new(FileSource { listing, inputs, fields: fields.clone(), options, rows_read });
        Ok(Flow { plan: Plan::new(Step::Read { fields: fields.into(), source }, Vec::new(), site) })
    }
}

impl<S> IntoTable<S> for Files {
    fn given(self, site: &'static Site) -> Given {
        Given::Unopened(Box::new(move |declared, passes| self.flow(site, declared, passes).map_err(failed)))
    }
}

fn failed(unfit: Unfit) -> Error {
    Error::table(None, unfit.0)
}

/// A path in a message.
fn shown(path: &Path) -> String {
    if listing::is_dash(path) { "standard input".into() } else { print::harmless(&path.to_string_lossy()) }
}

fn about(path: &Path, problem: impl Display) -> Unfit {
    Unfit(format!("{}: {problem}", shown(path)))
}
