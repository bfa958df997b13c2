//! The file formats, and their names.

use std::fmt;
use std::path::Path;

/// A file format.
///
/// ```
/// use pipeline_test::files::Format;
///
/// assert_eq!(Format::of_path("logs/monday.TSV.gz".as_ref()), Some(Format::Tsv));
/// assert_eq!(Format::named("parquet"), Some(Format::Parquet));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    /// One array of objects.
    Json,
    /// One object on each line.
    JsonLines,
    Avro,
    Parquet,
    /// Arrow IPC. Both its file and its stream form are read.
    Ipc,
}

impl Format {
    /// Every extension, which also serves as a name, with its format.
    pub const NAMES: [(&str, Self); 14] = [
        ("csv", Self::Csv),
        ("tsv", Self::Tsv),
        ("tab", Self::Tsv),
        ("json", Self::Json),
        ("jsonl", Self::JsonLines),
        ("ndjson", Self::JsonLines),
        ("avro", Self::Avro),
        ("parquet", Self::Parquet),
        ("arrow", Self::Ipc),
        ("arrows", Self::Ipc),
        ("arrow_file", Self::Ipc),
        ("stream", Self::Ipc),
        ("feather", Self::Ipc),
        ("ipc", Self::Ipc),
    ];

    /// The format with this name or extension, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, format)| *format)
    }

    /// The format that a path's extension stands for. That of a text format may have `.gz` after it.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        if extension.eq_ignore_ascii_case("gz") {
            return Self::named(Path::new(path.file_stem()?).extension()?.to_str()?).filter(|format| format.is_text());
        }
        Self::named(extension)
    }

    /// Whether a person can read it.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Json | Self::JsonLines)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Json => "JSON",
            Self::JsonLines => "JSON Lines",
            Self::Avro => "Avro",
            Self::Parquet => "Parquet",
            Self::Ipc => "Arrow IPC",
        })
    }
}
