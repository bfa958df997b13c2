//! Why a run failed.

use std::fmt;

use super::{RowFault, Site};
use crate::columns::{Batch, Field, print};

/// Why a pipeline gave no result. It prints as the place, the cause, and the row at fault if there is one.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    cause: Cause,
    message: String,
    site: Option<&'static Site>,
    row: Option<String>,
    panicked_at: Option<String>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A step failed on the rows that it was given. Only this satisfies `expect … fails`.
    Step,
    /// A table does not have the columns, types or values that were declared for it.
    Table,
}

impl Error {
    pub(crate) fn step(site: &'static Site, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            cause: Cause::Step,
            message: message.into(),
            site: Some(site),
            row: None,
            panicked_at: None,
        }))
    }

    pub(crate) fn fault(site: &'static Site, fault: &RowFault) -> Self {
        let mut error = Self::step(site, &fault.message);
        error.0.panicked_at.clone_from(&fault.panicked_at);
        error
    }

    #[doc(hidden)]
    pub fn table(site: Option<&'static Site>, message: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: Cause::Table, message: message.into(), site, row: None, panicked_at: None }))
    }

    /// Shows row `row` of `batch` as the one at fault.
    pub(crate) fn with_row(mut self, fields: &[Field], batch: &Batch, row: usize) -> Self {
        if fields.iter().any(|field| field.shown_name().is_some()) {
            self.0.row = Some(print::table(fields, &batch.slice(row, 1), 1, "    "));
        }
        self
    }

    pub(crate) fn has_row(&self) -> bool {
        self.0.row.is_some()
    }

    /// Whose fault it is.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// The cause alone, without the place or the row.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.site, self.0.cause) {
            (Some(site), Cause::Step) => write!(f, "{site}: {} failed: ", site.text)?,
            (Some(site), Cause::Table) => write!(f, "{site}: {}: ", site.text)?,
            (None, _) => {}
        }
        f.write_str(&print::harmless(&self.0.message))?;
        if let Some(place) = &self.0.panicked_at {
            write!(f, " (a panic at {place})")?;
        }
        self.0.row.as_ref().map_or(Ok(()), |row| write!(f, "\n\n{row}"))
    }
}

/// The same as `Display`, so that `unwrap` and `main` print something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

#[cfg(feature = "files")]
impl Error {
    /// All of it as bytes, for another process.
    #[doc(hidden)]
    pub fn packed(&self) -> Vec<u8> {
        let Details { cause, message, site, row, panicked_at } = &*self.0;
        let site = site.map(|site| (site.file, site.line, site.text));
        serde_json::to_vec(&(*cause == Cause::Step, message, site, row, panicked_at)).expect("JSON holds any text")
    }

    /// It leaks the site, so it is for an error that ends the program.
    #[doc(hidden)]
    pub fn unpacked(bytes: &[u8]) -> Option<Self> {
        let (is_step, message, site, row, panicked_at): (_, _, Option<(String, _, String)>, _, _) =
            serde_json::from_slice(bytes).ok()?;
        let site = site.map(|(file, line, text)| Site { file: file.leak(), line, text: text.leak(), rows: &[] });
        let (cause, site) =
            (if is_step { Cause::Step } else { Cause::Table }, site.map(|site| &*Box::leak(site.into())));
        Some(Self(Box::new(Details { cause, message, site, row, panicked_at })))
    }
}
