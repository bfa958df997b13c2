//! A Delta table as an input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use delta_kernel::engine::arrow_conversion::TryIntoArrow;
use delta_kernel::engine::arrow_data::EngineDataArrowExt;
use delta_kernel::{Engine, Snapshot, SnapshotRef};
use pipeline_test::arrow_schema::Schema as ArrowSchema;
use pipeline_test::job::{self, Cut, Field, Flow, Given, Kind, Part, Parts, Plan, Site, Source, Step, Unfit};
use pipeline_test::{Error, IntoTable, Schema, Table};

use super::{LOG, Outcome, RUNTIME, located};

/// How many batches are handed to a thread at once.
const TURN_BATCHES: usize = 32;

/// The latest version of a Delta table, as a table for a pipeline or a test. It needs the feature `delta`.
///
/// ```no_run
/// use pipeline_test::prelude::*;
/// use pipeline_test_job::Delta;
///
/// #[derive(Schema)]
/// struct Visit { host: String }
///
/// pipeline! {
///     fn hosts(visits: Table<Visit>) -> { host: String, n: i64 } { visits.group_by(host).agg(n = count()) }
/// }
///
/// pipeline_test! {
///     test counts_a_recorded_table {
///         given visits: Visit = rows(Delta::new("tests/data/visits").rows().unwrap());
///         expect hosts(visits) == [(host, n), ("a.org", 2)];
///     }
/// }
///
/// hosts(Delta::new("tables/visits")).write("hosts.csv")?;
/// # Ok::<(), pipeline_test::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Delta {
    pub(crate) path: PathBuf,
    pub(crate) only_declared: bool,
    /// In place of the latest.
    pub(crate) version: Option<u64>,
}

impl Delta {
    /// The table in this folder.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), only_declared: false, version: None }
    }

    /// All its rows, with the columns that `R` has fields for.
    ///
    /// # Errors
    /// If the folder holds no table that can be read, or its columns do not fit `R`.
    pub fn rows<R: Schema>(&self) -> Result<Vec<R>, Error> {
        static SITE: Site = Site { file: file!(), line: line!(), text: "Delta", rows: &[] };
        let Kind::Struct(row) = R::column_type().kind else { unreachable!("only a struct is a row") };
        Table::<R>::new(self.flow(&SITE, &row.fields, false)).rows()
    }

    fn snapshot(&self) -> Outcome<(Arc<dyn Engine>, SnapshotRef)> {
        if !self.path.join(LOG).is_dir() {
            return Err("there is no Delta table here".into());
        }
        let table = located(&self.path)?;
        let engine = {
            let _entered = RUNTIME.enter();
            table.log_store().engine(None)
        };
        let latest = Snapshot::builder_for(table.table_url());
        let snapshot = self.version.into_iter().fold(latest, |builder, version| builder.at_version(version));
        Ok((engine.clone(), snapshot.build(engine.as_ref())?))
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn latest_version(&self) -> Result<u64, Unfit> {
        self.snapshot().map(|(_, snapshot)| snapshot.version()).map_err(|cause| about(&self.path, &cause))
    }

    /// Its `declared` columns, and if it `passes` through, the others too.
    pub(crate) fn flow(&self, site: &'static Site, declared: &[Field], passes: bool) -> Result<Flow, Error> {
        let open = || -> Outcome<Version> {
            let (engine, snapshot) = self.snapshot()?;
            let columns: ArrowSchema = snapshot.schema().as_ref().try_into_arrow()?;
            let all = (passes && !self.only_declared).then(|| job::with_others(declared, columns.fields()));
            let fields = all.unwrap_or_else(|| Ok(declared.to_vec())).map_err(|unfit| unfit.0)?;
            Ok(Version { path: self.path.clone(), engine, snapshot, columns, fields })
        };
        let version = open().map_err(|cause| Error::table(None, about(&self.path, &cause).0))?;
        let read = Step::Read { fields: version.fields.clone().into(), source: Arc::new(version) };
        Ok(Flow { plan: Plan::new(read, Vec::new(), site) })
    }
}

impl<S> IntoTable<S> for Delta {
    fn given(self, site: &'static Site) -> Given {
        Given::Unopened(Box::new(move |declared, passes| self.flow(site, declared, passes)))
    }
}

fn about(path: &Path, cause: &dyn std::fmt::Display) -> Unfit {
    Unfit(format!("{}: {cause}", path.display()))
}

/// One version of a table, so that every result of a job sees the same rows.
struct Version {
    path: PathBuf,
    engine: Arc<dyn Engine>,
    snapshot: SnapshotRef,
    columns: ArrowSchema,
    fields: Vec<Field>,
}

impl Version {
    fn scan(&self, wanted: &[usize]) -> Outcome<Parts<'_>> {
        let fields: Arc<[Field]> = wanted.iter().map(|&column| self.fields[column].clone()).collect();
        let mut positions = job::file_positions(&fields, self.columns.fields()).map_err(|unfit| unfit.0)?;
        // Rows cannot be counted without a column.
        positions.resize(positions.len().max(1), 0);
        let names: Vec<_> = positions.iter().map(|&position| self.columns.field(position).name()).collect();
        let scan = self.snapshot.clone().scan_builder().with_schema(self.snapshot.schema().project(&names)?).build()?;
        let (mut batches, mut rows) = (scan.execute(self.engine.clone())?.fuse(), 0);
        Ok(Box::new(std::iter::from_fn(move || {
            let mut turn = Vec::new();
            for batch in batches.by_ref().take(TURN_BATCHES) {
                let batch = match batch.try_into_record_batch() {
                    Ok(batch) => batch,
                    Err(cause) => return Some(Err(about(&self.path, &cause))),
                };
                rows += batch.num_rows();
                turn.push((rows - batch.num_rows(), batch));
            }
            let (fields, path, has_rows) = (fields.clone(), self.path.clone(), !turn.is_empty());
            let imported = turn.into_iter().map(move |(before, batch)| {
                job::import_from_file(&fields, &batch, before).map_err(|unfit| about(&path, &unfit))
            });
            has_rows.then(|| Ok(Box::new(imported) as Part))
        })))
    }
}

impl Source for Version {
    fn parts(&self, wanted: &[usize], _: Cut) -> Parts<'_> {
        self.scan(wanted).unwrap_or_else(|cause| Box::new(std::iter::once(Err(about(&self.path, &cause)))))
    }

    /// The files in its folder, of which some may belong to other versions only.
    fn bytes(&self) -> u64 {
        let files = walkdir::WalkDir::new(&self.path).into_iter().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }

    fn repeats(&self) -> bool {
        true
    }

    fn keep(&self) -> Result<(), Unfit> {
        Ok(())
    }
}
