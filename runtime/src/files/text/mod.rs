//! CSV, TSV, JSON and JSON Lines.
//!
//! A `source` gives blocks of text. `delimited` and `objects` find the records in them, and [`column`] turns
//! each cell into its declared type. `scan` drives them, one part of a file at a time.

mod column;
mod convention;
mod cuts;
mod delimited;
mod durations;
mod fault;
mod flat;
mod header;
mod layout;
mod marks;
mod nested;
mod numbers;
mod objects;
mod options;
mod scan;
mod source;
mod spell;
mod split;
#[cfg(test)]
mod tests;
mod times;
mod write;

pub(super) use header::columns;
pub use options::Options;
pub(super) use scan::read;
pub(super) use write::sink;

/// The most bytes of UTF-8 in one record.
const MOST_RECORD_BYTES: usize = 16 << 20;
/// The most cells in one record.
const MOST_CELLS: usize = 1 << 16;
/// The most arrays and objects around a JSON value.
const MOST_NESTING: usize = 128;

/// `text` without the blanks that line cells up.
#[inline]
fn unpadded(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => text,
        _ => text.trim_matches([' ', '\t', '\u{a0}']),
    }
}
