//! A Delta table as an output.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use delta_kernel::engine::arrow_conversion::{TryIntoArrow, TryIntoKernel};
use deltalake::DeltaTable;
use deltalake::kernel::transaction::{CommitBuilder, CommitProperties, PROTOCOL};
use deltalake::kernel::{Action, StructType, StructTypeExt, Transaction, cast_record_batch};
use deltalake::parquet::arrow::ArrowSchemaConverter;
use deltalake::parquet::basic::{Compression, Type};
use deltalake::parquet::file::properties::{EnabledStatistics, WriterProperties};
use deltalake::protocol::{DeltaOperation, SaveMode};
use deltalake::writer::{DeltaWriter, RecordBatchWriter};
use pipeline_test::job::{self, Batch, Field, Kind, TimeUnit, quoted};

use super::{LOG, Outcome, RUNTIME, located, plain_text};
use crate::Failure;

const FILE_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    #[cfg(feature = "kafka")]
    Append,
    Replace,
}

/// Rows that are written to it are in the table only after a commit. The first commit creates a table that is new.
pub struct Target {
    pub folder: PathBuf,
    table: DeltaTable,
    /// The result's columns that are not hidden, and their positions.
    fields: Vec<Field>,
    positions: Vec<usize>,
    schema: StructType,
    writer: RecordBatchWriter,
    staged: Vec<Action>,
}

/// The columns of a table that holds `fields`. Delta has no unsigned numbers, so they are widened.
fn schema_for(fields: &[Field]) -> Outcome<StructType> {
    let signed = |kind: &Kind| match kind {
        Kind::U8 => Some(Kind::I16),
        Kind::U16 => Some(Kind::I32),
        Kind::U32 => Some(Kind::I64),
        Kind::U64 => Some(Kind::Decimal { precision: 20, scale: 0 }),
        _ => None,
    };
    let mut widened = Vec::new();
    for field in fields {
        let name = quoted(&field.name);
        if field.ty.contains(|kind| matches!(kind, Kind::TimeDelta(_))) {
            return Err(
                format!("column {name} holds a `TimeDelta`, and Delta has no durations; make it a number").into()
            );
        }
        if field.ty.contains(|kind| kind.with_unit(TimeUnit::Nanos).as_ref() == Some(kind)) {
            return Err(format!("column {name} holds nanoseconds, and Delta's times hold microseconds").into());
        }
        widened.push(Field { ty: field.ty.with_leaves(true, &signed), ..field.clone() });
    }
    Ok(job::schema(&widened).try_into_kernel()?)
}

fn check_same_columns(table: &StructType, result: &StructType) -> Outcome<()> {
    let listed = |schema: &StructType| {
        let mut columns: Vec<_> = schema.fields().map(|field| format!("{}: {}", field.name, field.data_type)).collect();
        columns.sort();
        columns
    };
    let (table, result) = (listed(table), listed(result));
    let only = |these: &[String], those: &[String]| {
        let own: Vec<_> = these.iter().filter(|column| !those.contains(column)).map(String::as_str).collect();
        if own.is_empty() { "none".into() } else { own.join(", ") }
    };
    if table == result {
        return Ok(());
    }
    let (theirs, ours) = (only(&table, &result), only(&result, &table));
    Err(format!(
        "the table has other columns than the result\n  only the table's: {theirs}\n  only the result's: {ours}"
    )
    .into())
}

/// A commit would refuse most such tables too, but only once their rows are written.
fn check_writable(table: &DeltaTable) -> Outcome<()> {
    let state = table.snapshot()?;
    PROTOCOL.can_write_to(state.snapshot())?;
    match state.schema().get_invariants()?.first() {
        Some(rule) => {
            Err(format!("column {} has an invariant, which a job cannot check", quoted(&rule.field_name)).into())
        }
        None => Ok(()),
    }
}

/// Floats get no least and greatest value. Those would leave NaN out, so a filtered read would skip its file.
fn parquet_properties(writer: &RecordBatchWriter) -> Outcome<WriterProperties> {
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    for column in ArrowSchemaConverter::new().convert(&writer.arrow_schema())?.columns() {
        if matches!(column.physical_type(), Type::FLOAT | Type::DOUBLE) {
            properties = properties.set_column_statistics_enabled(column.path().clone(), EnabledStatistics::None);
        }
    }
    Ok(properties.build())
}

impl Target {
    /// `all` are the columns of the result.
    pub fn open(folder: &Path, all: &[Field]) -> Result<Self, Failure> {
        let open = || -> Outcome<Self> {
            let positions: Vec<_> = (0..all.len()).filter(|&column| !all[column].is_hidden()).collect();
            let fields: Vec<_> = positions.iter().map(|&column| all[column].clone()).collect();
            let schema = schema_for(&fields)?;
            if !folder.join(LOG).is_dir() && fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some()) {
                return Err("this folder holds other files, and no Delta table".into());
            }
            fs::create_dir_all(Path::new(plain_text(folder)?).join(LOG))?;
            let mut table = located(folder)?;
            let writer = if RUNTIME.block_on(table.verify_deltatable_existence())? {
                RUNTIME.block_on(table.load())?;
                check_same_columns(&table.snapshot()?.schema(), &schema)?;
                let writer = RecordBatchWriter::for_table(&table)?;
                check_writable(&table)?;
                writer
            } else {
                RecordBatchWriter::try_new(table.table_url(), Arc::new((&schema).try_into_arrow()?), None, None)?
            };
            let properties = parquet_properties(&writer)?;
            let writer = writer.with_writer_properties(properties).with_target_file_size(FILE_BYTES);
            Ok(Self { folder: folder.into(), table, fields, positions, schema, writer, staged: Vec::new() })
        };
        open().map_err(|cause| Failure::at(folder, cause))
    }

    fn trying<T>(&mut self, work: impl AsyncFnOnce(&mut Self) -> Outcome<T>) -> Result<T, Failure> {
        RUNTIME.block_on(work(self)).map_err(|cause| Failure::at(&self.folder, cause))
    }

    pub fn write(&mut self, batch: &Batch) -> Result<(), Failure> {
        self.trying(async |this| {
            let rows = job::export(&this.fields, &batch.project(&this.positions)).map_err(|unfit| unfit.0)?;
            let rows = cast_record_batch(&rows, this.writer.arrow_schema(), false, false)?;
            Ok(this.writer.write(rows).await?)
        })
    }

    /// Writes and stages all of a result.
    pub fn fill(&mut self, rows: job::Rows<'_>) -> Result<(), pipeline_test::Error> {
        rows(&mut |batch| Ok(self.write(&batch)?))?;
        Ok(self.stage()?)
    }

    /// Puts the written rows on the disk, where a power cut cannot take them from under a commit.
    pub fn stage(&mut self) -> Result<(), Failure> {
        self.trying(async |this| {
            for file in this.writer.flush().await? {
                File::open(this.folder.join(&file.path))?.sync_all()?;
                this.staged.push(Action::Add(file));
            }
            Ok(())
        })
    }

    /// `stamp` is a writer's name and a number, which the table keeps with this commit.
    pub fn commit(&mut self, change: Change, stamp: Option<(&str, i64)>) -> Result<(), Failure> {
        self.stage()?;
        self.trying(async |this| {
            let mut actions = std::mem::take(&mut this.staged);
            let stamps = stamp.map(|(writer, number)| Transaction::new(writer, number)).into_iter().collect();
            let properties = CommitProperties::default().with_application_transactions(stamps);
            if let Ok(state) = this.table.snapshot() {
                if change == Change::Replace {
                    actions.extend(state.log_data().iter().map(|file| Action::Remove(file.remove_action(true))));
                }
                let mode = if change == Change::Replace { SaveMode::Overwrite } else { SaveMode::Append };
                let operation = DeltaOperation::Write { mode, partition_by: None, predicate: None };
                let commit = CommitBuilder::from(properties).with_actions(actions);
                this.table.state = Some(commit.build(Some(state), this.table.log_store(), operation).await?.snapshot());
            } else {
                let create = this.table.create().with_columns(this.schema.fields().cloned());
                this.table = create.with_actions(actions).with_commit_properties(properties).await?;
            }
            let (log, version) = (this.folder.join(LOG), this.table.snapshot()?.version());
            for path in [log.join(format!("{version:020}.json")), log, this.folder.clone()] {
                File::open(path)?.sync_all()?;
            }
            Ok(())
        })
    }
}

#[cfg(feature = "cluster")]
impl Target {
    /// The files that are staged.
    pub fn listed(&self) -> Result<Vec<u8>, Failure> {
        serde_json::to_vec(&self.staged).map_err(|cause| Failure::at(&self.folder, cause))
    }

    /// Takes on the files that another process has `listed`.
    pub fn adopt(&mut self, listed: &[u8]) -> Result<(), Failure> {
        serde_json::from_slice(listed)
            .map(|staged| self.staged = staged)
            .map_err(|cause| Failure::at(&self.folder, cause))
    }
}

#[cfg(feature = "kafka")]
impl Target {
    /// Creates the table with no rows, if it is new.
    pub fn create(&mut self) -> Result<(), Failure> {
        if self.table.snapshot().is_ok() { Ok(()) } else { self.commit(Change::Append, None) }
    }

    pub fn has_files(&self) -> bool {
        self.table.snapshot().is_ok_and(|state| state.log_data().num_files() > 0)
    }

    /// The number of the last commit that `writer` stamped.
    pub fn last_stamp(&mut self, writer: &str) -> Result<Option<i64>, Failure> {
        self.trying(async |this| match this.table.snapshot() {
            Ok(state) => Ok(state.transaction_version(this.table.log_store().as_ref(), writer).await?),
            Err(_) => Ok(None),
        })
    }
}
