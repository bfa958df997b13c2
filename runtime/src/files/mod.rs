//! Tables in files.

pub(crate) mod as_written;
mod decode;
mod format;
mod ipc;
mod origin;
mod parquet;
pub mod text;

use std::io::Write;

pub use format::Format;
pub use origin::Origin;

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

/// Consecutive rows of a file, read when they are asked for. It ends after an error.
#[doc(hidden)]
pub type Part = Box<dyn Iterator<Item = Result<Batch, Unfit>> + Send>;

/// A file being written. It is complete only after `finish`.
#[doc(hidden)]
pub trait Sink: Send {
    fn write(&mut self, batch: &Batch) -> Result<(), Unfit>;
    fn finish(self: Box<Self>) -> Result<(), Unfit>;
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
    let reader = match format {
        Format::Parquet => parquet::read,
        Format::Ipc => ipc::read,
        Format::Csv | Format::Tsv | Format::Json | Format::JsonLines => {
            return text::read(origin, format, fields, wanted, options, parts);
        }
        _ => return Err(Unfit(format!("{origin}: {format} cannot be read"))),
    };
    decode::read(reader, origin, format, fields, wanted, parts)
}

/// Writes the columns `fields` to `out`.
#[doc(hidden)]
pub fn sink<'a>(
    format: Format,
    fields: &[Field],
    out: Box<dyn Write + Send + 'a>,
) -> Result<Box<dyn Sink + 'a>, Unfit> {
    match format {
        Format::Parquet => parquet::sink(fields, out),
        Format::Ipc => ipc::sink(fields, out),
        Format::Csv | Format::Tsv | Format::Json | Format::JsonLines => text::sink(format, fields, out),
        _ => Err(Unfit(format!("{format} cannot be written"))),
    }
}
