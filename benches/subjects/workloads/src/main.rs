//! Times one pipeline for `steps/measure.py`: `workloads PIPELINE SECONDS RESULT [NAME=PATH]…`.
//!
//! It runs the pipeline for about that long, or a third of that once it has run three times. It prints the seconds of
//! each run, and writes its rows to RESULT as Arrow IPC.

mod aggregates;
mod files;
mod inputs;
mod joins;
mod ordering;
mod rows;
mod tpch;
mod weblog;

use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_ipc::writer::FileWriter;
use pipeline_test::{RecordBatch, Table};

use crate::inputs::Inputs;

/// What is timed. One that writes a file gives no batch.
type Job = Box<dyn Fn() -> Result<Vec<RecordBatch>>>;

/// Loads the inputs of the pipeline with this name, if the family has one.
type Family = fn(&str, &Inputs) -> Option<Job>;

const FAMILIES: &[Family] =
    &[aggregates::job, joins::job, ordering::job, tpch::job, rows::job, files::job, weblog::job];

const LEAST_RUNS: usize = 2;

/// The job of computing `table` as Arrow batches.
fn collect<S: 'static>(table: Table<S>) -> Job {
    Box::new(move || Ok(table.batches_with_views()?))
}

/// Defines a family's `job`, for pipelines whose arguments are all tables in memory.
macro_rules! in_memory {
    ($($pipeline:ident($($table:ident),*)),* $(,)?) => {
        pub fn job(name: &str, inputs: &crate::Inputs) -> Option<crate::Job> {
            match name {
                $(stringify!($pipeline) => Some(crate::collect($pipeline($(inputs.table(stringify!($table))),*))),)*
                _ => None,
            }
        }
    };
}
use in_memory;

/// With only its own text. Batches share buffers, which would be written once for each.
fn compacted(batch: &RecordBatch) -> Result<RecordBatch> {
    let column = |column: &ArrayRef| column.as_string_view_opt().map_or(column.clone(), |text| Arc::new(text.gc()));
    let columns = batch.columns().iter().map(column).collect();
    Ok(RecordBatch::try_new(batch.schema(), columns)?)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, seconds, result, paths @ ..] = arguments.as_slice() else {
        bail!("usage: workloads PIPELINE SECONDS RESULT [NAME=PATH]…");
    };
    let (inputs, seconds) = (Inputs::new(paths)?, seconds.parse::<f64>()?);
    let job =
        FAMILIES.iter().find_map(|family| family(name, &inputs)).with_context(|| format!("no pipeline {name}"))?;
    let (began, mut runs) = (Instant::now(), 0);
    let batches = loop {
        let start = Instant::now();
        let batches = job()?;
        println!("{}", start.elapsed().as_secs_f64());
        runs += 1;
        let enough = if runs < 3 { seconds } else { seconds / 3.0 };
        if runs >= LEAST_RUNS && began.elapsed().as_secs_f64() >= enough {
            break batches;
        }
    };
    if let Some(first) = batches.first() {
        let mut writer = FileWriter::try_new_buffered(File::create(result)?, &first.schema())?;
        for batch in &batches {
            writer.write(&compacted(batch)?)?;
        }
        writer.finish()?;
    }
    Ok(())
}
