//! Streams the results of a pipeline to files, or shows them.

use std::any::Any;
use std::path::{Path, PathBuf};

use super::listing::Listing;
use super::source::FileSource;
use super::target::{Target, failure};
use super::{Files, failed};
use crate::columns::{Batch, Field, Unfit, print};
use crate::engine::{self, read};
use crate::files::{self, Format, Origin};
use crate::plan::{Error, Plan};
use crate::{Table, inspect};

/// The most rows that a terminal is shown of one result.
const MOST_SHOWN: usize = 100;

impl<S> Table<S> {
    /// Runs the plan and streams its rows to a file, in the format of its extension; `-` is CSV on standard output.
    /// The file appears whole or not at all. See [`Files`] for an example.
    ///
    /// # Errors
    /// If an input does not fit, a step fails, the file cannot be written, or it is among the pipeline's inputs.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_all(&[Output::of(self.clone())], &[path.as_ref().into()], None, &[])
    }
}

/// A result, whatever its columns.
pub struct Output(Result<Plan, Error>);

impl Output {
    pub fn of<S>(table: Table<S>) -> Self {
        Self(table.planned().map(|flow| flow.plan.clone()))
    }

    pub fn plan(&self) -> Result<&Plan, Error> {
        self.0.as_ref().map_err(Error::clone)
    }

    /// The plan, and the columns that it reads of each table.
    pub fn explain(&self) -> Result<String, Error> {
        let plan = self.plan()?;
        let mut text = plan.to_string();
        for (step, live) in engine::columns_read(plan) {
            let names: Vec<_> =
                step.fields.iter().zip(live).filter(|(_, live)| *live).map(|(it, _)| &*it.name).collect();
            let (all, listed) = (print::count(step.fields.len(), "column"), names.join(", "));
            let line = format!("{} reads {} of {all}: {listed}", step.site.text, names.len());
            text += &format!("\n{}", line.trim_end_matches([':', ' ']));
        }
        Ok(print::harmless(&text) + "\n")
    }
}

fn plans(outputs: &[Output]) -> Result<Vec<&Plan>, Error> {
    outputs.iter().map(Output::plan).collect()
}

/// What comes before `plans` run in turn.
fn prepare(plans: &[&Plan]) -> Result<(), Error> {
    read::keep_shared(plans.iter().copied())?;
    inspect::print(plans.iter().copied(), &[]);
    Ok(())
}

/// The first rows of each of `outputs` as a table, and how many more there are.
pub fn previews(outputs: &[Output]) -> Result<String, Error> {
    let plans = plans(outputs)?;
    prepare(&plans)?;
    let preview = |plan: &Plan| {
        let (mut first, mut rows) = (Vec::new(), 0);
        engine::stream(plan, &mut |batch| {
            if rows < MOST_SHOWN {
                first.push(batch.slice(0, batch.rows.min(MOST_SHOWN - rows)));
            }
            rows += batch.rows;
            Ok(())
        })?;
        let table = print::table(&plan.fields, &Batch::concat(&plan.fields, &first), MOST_SHOWN, "");
        Ok(match rows.saturating_sub(MOST_SHOWN) {
            0 => format!("{table}\n"),
            more => format!("{table}\n// and {}; --output writes them all\n", print::count(more, "more row")),
        })
    };
    Ok(plans.into_iter().map(preview).collect::<Result<Vec<_>, Error>>()?.join("\n"))
}

/// Writes each of `outputs` to its path. If one fails, no file appears. `format` serves where no extension names one.
/// Neither what the plans read nor `tables`, which they may ignore, are ever replaced.
pub fn write_all(outputs: &[Output], paths: &[PathBuf], format: Option<Format>, tables: &[Files]) -> Result<(), Error> {
    let plans = plans(outputs)?;
    let listed = tables.iter().map(|files| Listing::of(&files.paths)).collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let sources = plans.iter().flat_map(|plan| read::sources(plan));
    let read = sources.filter_map(|source| (&**source as &dyn Any).downcast_ref::<FileSource>());
    let inputs: Vec<_> = read.map(|source| &source.listing).chain(&listed).collect();

    let (mut targets, mut formats) = (Vec::new(), Vec::new());
    for path in paths {
        let target = Target::open(path, &inputs, &targets).map_err(failed)?;
        let named = Origin::Path(path.clone()).format();
        let named = named.or_else(|unfit| format.or((!target.is_file()).then_some(Format::Csv)).ok_or(unfit));
        formats.push(named.map_err(failed)?);
        targets.push(target);
    }
    prepare(&plans)?;
    // What goes to a pipe cannot be taken back, so it goes last.
    let mut work: Vec<_> = targets.iter_mut().zip(formats).zip(plans).collect();
    work.sort_by_key(|((target, _), _)| !target.is_file());
    for ((target, format), plan) in work {
        write(plan, format, target).or_else(|error| if target.is_closed { Ok(()) } else { Err(error) })?;
    }
    Target::commit(targets).map_err(failed)
}

fn write(plan: &Plan, format: Format, target: &mut Target) -> Result<(), Error> {
    let path = target.path.clone();
    let unwritten = |unfit: Unfit| failed(failure(&path, unfit));
    let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let shown: Vec<usize> = (0..plan.fields.len()).filter(|&column| !plan.fields[column].is_hidden()).collect();
    let fields: Vec<Field> = shown.iter().map(|&column| plan.fields[column].clone()).collect();
    let open = if is_gzip { files::gzip_sink } else { files::sink };
    let mut sink = open(format, &fields, Box::new(target)).map_err(unwritten)?;
    engine::stream(plan, &mut |batch| sink.write(&batch.project(&shown)).map_err(unwritten))?;
    sink.finish().map_err(unwritten)
}
