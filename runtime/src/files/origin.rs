//! Where a file's bytes are.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;

use bytes::Bytes;

use super::Format;
use crate::columns::{Unfit, print};

/// Where a file's bytes are.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum Origin {
    Path(PathBuf),
    Stdin,
    Memory(Bytes),
}

impl Origin {
    /// The bytes from their start. The error names the file.
    pub fn open(&self) -> Result<Box<dyn Read + Send>, Unfit> {
        self.from(0).map_err(|error| Unfit(format!("{self}: {error}")))
    }

    /// The bytes from `start` on, which is 0 unless they have a [`size`](Self::size).
    pub(super) fn from(&self, start: u64) -> io::Result<Box<dyn Read + Send>> {
        fn sought(mut bytes: impl Read + Seek + Send + 'static, start: u64) -> io::Result<Box<dyn Read + Send>> {
            if start > 0 {
                bytes.seek(SeekFrom::Start(start))?;
            }
            Ok(Box::new(bytes))
        }
        match self {
            Self::Path(path) => sought(File::open(path)?, start),
            Self::Stdin => Ok(Box::new(io::stdin())),
            Self::Memory(bytes) => sought(Cursor::new(bytes.clone()), start),
        }
    }

    /// How many bytes there are. A pipe, which can be read only once and in order, has no size.
    pub(super) fn size(&self) -> Option<u64> {
        match self {
            Self::Path(path) => path.metadata().ok().filter(std::fs::Metadata::is_file).map(|file| file.len()),
            Self::Stdin => None,
            Self::Memory(bytes) => Some(bytes.len() as u64),
        }
    }

    /// The format that the extension stands for.
    pub fn format(&self) -> Result<Format, Unfit> {
        let Self::Path(path) = self else { return Err(Unfit(format!("{self}: its format must be given"))) };
        Format::of_path(path).ok_or_else(|| {
            let known = ".csv, .tsv, .json, .jsonl (each may add .gz), .avro, .parquet or .arrow";
            Unfit(format!("{self}: the extension names no format; use {known}"))
        })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(&print::harmless(&path.to_string_lossy())),
            Self::Stdin => f.write_str("standard input"),
            Self::Memory(_) => f.write_str("the file in memory"),
        }
    }
}
