//! Streams the results of a pipeline to files, or shows them.

use std::any::Any;
use std::path::{Path, PathBuf};

use super::listing::Listing;
use super::source::FileSource;
use super::target::{Target, failure};
use super::{Files, failed};
use crate::columns::{Field, Unfit, print};
use crate::engine::{self, Sink, read};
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
        write_all(&Embedded, &[Output::of(self.clone())], &[path.as_ref().into()], None, &[])
    }
}

/// What runs the plans of a job.
pub trait Engine {
    /// Hands the rows of `plan` to `sink`, in order. Columns that the user cannot see may hold nothing.
    fn stream(&self, plan: &Plan, sink: Sink<'_>) -> Result<(), Error>;

    /// About the most bytes that the writer of a file may hold.
    fn room_to_write(&self) -> usize {
        usize::MAX
    }

    fn write(&self, plan: &Plan, destination: &mut Destination) -> Result<(), Error> {
        destination.write(&plan.fields, self.room_to_write(), &mut |sink| self.stream(plan, sink))
    }
}

pub struct Embedded;

impl Engine for Embedded {
    fn stream(&self, plan: &Plan, sink: Sink<'_>) -> Result<(), Error> {
        engine::stream(plan, sink)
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
fn prepare(engine: &dyn Engine, plans: &[&Plan]) -> Result<(), Error> {
    read::keep_shared(plans.iter().copied())?;
    inspect::print_with(plans.iter().copied(), &|node, sink| engine.stream(node, sink));
    Ok(())
}

/// The first rows of each of `outputs` as a table, and how many more there are.
pub fn previews(engine: &dyn Engine, outputs: &[Output]) -> Result<String, Error> {
    let plans = plans(outputs)?;
    prepare(engine, &plans)?;
    let preview = |plan: &Plan| {
        let (first, rows) = inspect::first_rows(plan, MOST_SHOWN, &|plan, sink| engine.stream(plan, sink))?;
        let table = print::table(&plan.fields, &first, MOST_SHOWN, "");
        Ok(match rows.saturating_sub(MOST_SHOWN) {
            0 => format!("{table}\n"),
            more => format!("{table}\n// and {}; --output writes them all\n", print::count(more, "more row")),
        })
    };
    Ok(plans.into_iter().map(preview).collect::<Result<Vec<_>, Error>>()?.join("\n"))
}

/// Writes each of `outputs` to its path. If one fails, no file appears. `format` serves where no extension names one.
/// Neither what the plans read nor `tables`, which they may ignore, are ever replaced.
pub fn write_all(
    engine: &dyn Engine,
    outputs: &[Output],
    paths: &[PathBuf],
    format: Option<Format>,
    tables: &[Files],
) -> Result<(), Error> {
    let plans = plans(outputs)?;
    let listed = tables.iter().map(|files| Listing::of(&files.paths)).collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let sources = plans.iter().flat_map(|plan| read::sources(plan));
    let read = sources.filter_map(|source| (&**source as &dyn Any).downcast_ref::<FileSource>());
    let inputs: Vec<_> = read.map(|source| &source.listing).chain(&listed).collect();

    let (mut targets, mut formats) = (Vec::new(), Vec::new());
    for path in paths {
        let target = Target::open(path, &inputs, &targets).map_err(failed)?;
        formats.push(format_of(&target, format)?);
        targets.push(target);
    }
    prepare(engine, &plans)?;
    // What goes to a pipe cannot be taken back, so it goes last.
    let destinations = targets.into_iter().zip(formats).map(|(target, format)| Destination { target, format });
    let mut work: Vec<_> = destinations.zip(plans).collect();
    work.sort_by_key(|(destination, _)| !destination.target.is_file());
    for (to, plan) in &mut work {
        engine.write(plan, to).or_else(|error| if to.target.is_closed { Ok(()) } else { Err(error) })?;
    }
    Target::commit(work.into_iter().map(|(destination, _)| destination.target).collect()).map_err(failed)
}

fn format_of(target: &Target, otherwise: Option<Format>) -> Result<Format, Error> {
    let named = Origin::Path(target.path.clone()).format();
    named.or_else(|unfit| otherwise.or((!target.is_file()).then_some(Format::Csv)).ok_or(unfit)).map_err(failed)
}

/// Hands every batch of a result to a sink.
pub type Rows<'a> = &'a mut dyn FnMut(Sink<'_>) -> Result<(), Error>;

/// Where one result goes.
pub struct Destination {
    target: Target,
    format: Format,
}

impl Destination {
    pub fn write(&mut self, all: &[Field], room: usize, rows: Rows<'_>) -> Result<(), Error> {
        let path = self.target.path.clone();
        let unwritten = |unfit: Unfit| failed(failure(&path, unfit));
        let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let shown: Vec<usize> = (0..all.len()).filter(|&column| !all[column].is_hidden()).collect();
        let fields: Vec<Field> = shown.iter().map(|&column| all[column].clone()).collect();
        let open = if is_gzip { files::gzip_sink } else { files::sink };
        let mut sink = open(self.format, &fields, Box::new(&mut self.target)).map_err(unwritten)?;
        sink.hold_at_most(room);
        rows(&mut |batch| sink.write(&batch.project(&shown)).map_err(unwritten))?;
        sink.finish().map_err(unwritten)
    }

    /// If it is a file, leaves it to [`write_draft`] in another process, and gives the two paths which that takes.
    pub fn draft(&mut self) -> Result<Option<[PathBuf; 2]>, Error> {
        Ok(self.target.draft().map_err(failed)?.map(|draft| [draft, self.target.path.clone()]))
    }
}

/// Writes the `draft` of the file that the user calls `path`. `format` is as for [`write_all`].
pub fn write_draft(
    [draft, path]: &[PathBuf; 2],
    format: Option<Format>,
    all: &[Field],
    room: usize,
    rows: Rows<'_>,
) -> Result<(), Error> {
    let unreached =
        |unfit| failed(Unfit(format!("{unfit}; an executor must reach the output's folder at the same path")));
    let mut target = Target::open(draft, &[], &[]).map_err(unreached)?;
    target.path.clone_from(path);
    let mut destination = Destination { format: format_of(&target, format)?, target };
    destination.write(all, room, rows)?;
    Target::commit(vec![destination.target]).map_err(failed)
}
