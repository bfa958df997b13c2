//! Tables in files.

pub(crate) mod as_written;
mod avro;
pub(crate) mod columns;
mod decode;
mod format;
mod ipc;
pub(crate) mod messages;
mod origin;
mod parquet;
mod parquet_depth;
mod runs;
pub mod text;
pub(crate) mod whole;

use std::cell::OnceCell;
use std::io::Write;

use arrow_schema::Fields;
pub(crate) use columns::columns;
pub use format::Format;
pub use origin::Origin;

use crate::columns::exchange::quoted;
use crate::columns::{Batch, Field, Unfit};

/// How deep lists, maps and structs may lie within one another in a file.
pub(crate) const MOST_NESTING: usize = 32;

/// How to read a file.
#[derive(Clone, Debug)]
pub struct Options {
    /// The format, if the file's extension is not to decide it.
    pub format: Option<Format>,
    /// Whether a CSV or TSV file names its columns. If not, they match by position.
    pub header: bool,
    /// What settles an ambiguity in a text file.
    pub text: text::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self { format: None, header: true, text: text::Options::default() }
    }
}

impl Options {
    /// Sets an option of `file(…)` from its text.
    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<(), Unfit> {
        let refusal = |allowed: &str| Unfit(format!("`{name}` is {allowed}, not {}", quoted(value)));
        match name {
            "header" => self.header = value.parse().map_err(|_| refusal("`true` or `false`"))?,
            "format" => self.format = Some(Format::named(value).ok_or_else(|| refusal("an extension such as `csv`"))?),
            _ => self.text.set(name, value)?,
        }
        Ok(())
    }
}

/// Consecutive rows of a file, read when they are asked for. It ends after an error.
#[doc(hidden)]
pub type Part = Box<dyn Iterator<Item = Result<Batch, Unfit>> + Send>;

/// A file being written. It is complete only after `finish`.
#[doc(hidden)]
pub trait Sink: Send {
    fn write(&mut self, batch: &Batch) -> Result<(), Unfit>;
    fn finish(self: Box<Self>) -> Result<(), Unfit>;

    /// Has it hold about so many bytes at most, which may give the file more and smaller blocks.
    fn hold_at_most(&mut self, _bytes: usize) {}
}

/// The rows of a file in at most `parts` parts, in order, so that threads can read it together. `fields` are all the
/// declared columns, and the batches have the `wanted` ones. Errors name the file.
#[doc(hidden)]
pub fn read(
    origin: &Origin,
    fields: &[Field],
    wanted: &[usize],
    options: &Options,
    parts: usize,
) -> Result<Vec<Part>, Unfit> {
    let format = options.format.map_or_else(|| origin.format(), Ok)?;
    match decoder(format) {
        Some(decoder) => decode::read(decoder, origin, format, fields, wanted, parts),
        None => text::read(origin, format, fields, wanted, options, parts),
    }
}

/// A text format has none.
fn decoder(format: Format) -> Option<decode::Decoder> {
    match format {
        Format::Avro => Some(avro::read),
        Format::Parquet => Some(parquet::read),
        Format::Ipc => Some(ipc::read),
        Format::Csv | Format::Tsv | Format::Json | Format::JsonLines => None,
    }
}

/// The columns that a binary file has.
pub(crate) fn columns_of(origin: &Origin, format: Format) -> Result<Fields, Unfit> {
    let columns = OnceCell::new();
    let note = |found: &Fields| {
        columns.get_or_init(|| found.clone());
        Ok(Vec::new())
    };
    decoder(format).map(|decoder| decode::guarded(origin, format, || decoder(origin, &note, 1))).transpose()?;
    Ok(columns.into_inner().unwrap_or_default())
}

/// Writes the columns `fields` to `out`.
#[doc(hidden)]
pub fn sink<'a>(
    format: Format,
    fields: &[Field],
    out: Box<dyn Write + Send + 'a>,
) -> Result<Box<dyn Sink + 'a>, Unfit> {
    match format {
        Format::Avro => avro::sink(fields, out),
        Format::Parquet => parquet::sink(fields, out),
        Format::Ipc => ipc::sink(fields, out),
        Format::Csv | Format::Tsv | Format::Json | Format::JsonLines => text::sink(format, fields, out, false),
    }
}

/// Writes the columns `fields` to `out` as text in gzip.
pub(crate) fn gzip_sink<'a>(
    format: Format,
    fields: &[Field],
    out: Box<dyn Write + Send + 'a>,
) -> Result<Box<dyn Sink + 'a>, Unfit> {
    if format.is_text() {
        text::sink(format, fields, out, true)
    } else {
        Err(Unfit(format!("{format} is not put in `.gz`")))
    }
}
