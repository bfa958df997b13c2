//! An error on its way up from a cell, gaining its column, line and file.

use super::MOST_RECORD_BYTES;
use crate::columns::Unfit;
use crate::columns::exchange::quoted;

/// Boxed, so that the result of a clean cell is one word.
#[derive(Debug)]
pub struct Fault(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    /// Line breaks between the start of the block and the fault.
    lines: usize,
    column: Option<String>,
    cause: String,
    /// Whether the cause names its own file and line.
    placed: bool,
}

impl Fault {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    /// `complaint` continues a sentence that starts with the value.
    #[cold]
    pub fn of_value(value: &str, complaint: &str) -> Self {
        Self::new(format!("{} {complaint}", quoted(value)))
    }

    /// An error from elsewhere in the file.
    pub fn placed(unfit: Unfit) -> Self {
        Self(Box::new(Details { cause: unfit.0, placed: true, ..Details::default() }))
    }

    pub fn too_long() -> Self {
        Self::new(format!(
            "the record is longer than the limit of {} MiB; is a quote left open?",
            MOST_RECORD_BYTES >> 20
        ))
    }

    /// Names the column, unless one further in is named.
    #[cold]
    pub fn in_column(mut self, path: &str) -> Self {
        self.0.column.get_or_insert_with(|| path.into());
        self
    }

    /// Moves the fault past `text`, which comes before it in its block.
    #[cold]
    pub fn after(self, text: &str, newline: u8) -> Self {
        self.below(line_breaks(text.as_bytes(), newline))
    }

    pub fn below(mut self, lines: usize) -> Self {
        self.0.lines += lines;
        self
    }

    /// The message, once the fault is counted from the start of `file`.
    pub fn in_file(self, file: &str) -> Unfit {
        let Details { lines, column, cause, placed } = *self.0;
        let column = column.map(|path| format!(", column {}", quoted(&path))).unwrap_or_default();
        Unfit(if placed { cause } else { format!("{file}, line {}{column}: {cause}", lines + 1) })
    }
}

impl From<Unfit> for Fault {
    fn from(unfit: Unfit) -> Self {
        Self::new(unfit.0)
    }
}

pub fn line_breaks(bytes: &[u8], newline: u8) -> usize {
    memchr::memchr_iter(newline, bytes).count()
}
