//! Writes the text formats, in spellings that read back exactly.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hashbrown::HashSet;

use super::layout::is_spread;
use super::{MOST_CELLS, MOST_RECORD_BYTES, spell, unpadded};
use crate::columns::exchange::quoted;
use crate::columns::{Batch, Field, Kind, Reader, Type, Unfit};
use crate::files::runs::{self, RUN_BYTES, Run};
use crate::files::{Format, Sink};

/// Writes batches of `fields` to `out` in one of the four text formats. With `gzip`, each run is a member of the file.
pub fn sink<'a>(
    format: Format,
    fields: &[Field],
    out: Box<dyn Write + Send + 'a>,
    gzip: bool,
) -> Result<Box<dyn Sink + 'a>, Unfit> {
    let separator = match format {
        Format::Csv => Some(','),
        Format::Tsv => Some('\t'),
        _ => None,
    };
    let mut text = String::new();
    let mut names = Vec::new();
    list_names(fields, "", separator.is_some(), &mut names);
    let mut seen = HashSet::new();
    if let Some((name, _)) = names.iter().find(|(name, _)| !seen.insert(name)) {
        return Err(Unfit(format!("two columns would have the name {} in the file; rename one", quoted(name))));
    }
    if let Some(separator) = separator {
        let header: Vec<_> = names.iter().filter(|(_, is_cell)| *is_cell).collect();
        if !(1..=MOST_CELLS).contains(&header.len()) {
            return Err(Unfit(format!("CSV and TSV hold from 1 to {MOST_CELLS} columns, not {}", header.len())));
        }
        if header[0].0.to_ascii_lowercase().starts_with("sep=") {
            return Err(Unfit(format!(
                "a header that starts with {} names a separator; rename it",
                quoted(&header[0].0)
            )));
        }
        for (name, _) in header {
            // A reader looks in the header for the separator and for a byte order mark.
            push_cell(name, separator, name.contains([',', ';', '\t', '|', '\u{feff}']), &mut text);
            text.push(separator);
        }
        end_row(&mut text);
    }
    let keys = fields.iter().enumerate().map(|(index, field)| key(index, field)).collect();
    let table = Table { format, separator, fields: fields.to_vec(), header: text, keys };
    let encode = move |run: &Run| table.text(run).map(|text| if gzip { zipped(&text) } else { text.into_bytes() });
    Ok(runs::sink(RUN_BYTES, encode, out))
}

fn zipped(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).expect("a vector takes any bytes")
}

/// What stands before the value of a row's field number `index`, in JSON.
fn key(index: usize, field: &Field) -> String {
    let mut json = String::from(if index == 0 { "" } else { "," });
    push_string(field.outside_name(), &mut json);
    json + ":"
}

/// The name of each column and of each field that a header could have, and whether it heads a cell.
fn list_names(fields: &[Field], prefix: &str, may_spread: bool, names: &mut Vec<(String, bool)>) {
    for field in fields {
        let (name, spread) = (format!("{prefix}{}", field.outside_name()), may_spread && is_spread(&field.ty));
        names.push((name.clone(), !spread));
        if let (Kind::Struct(inner), true) = (&field.ty.kind, spread) {
            list_names(&inner.fields, &format!("{name}."), true, names);
        }
    }
}

struct Table {
    format: Format,
    separator: Option<char>,
    fields: Vec<Field>,
    header: String,
    keys: Vec<String>,
}

impl Table {
    fn text(&self, run: &Run) -> Result<String, Unfit> {
        let mut text = if run.rows_before == 0 { self.header.clone() } else { String::new() };
        let mut rows = run.rows_before;
        for batch in &run.batches {
            self.push_rows(batch, rows, &mut text)?;
            if rows == run.rows_before {
                text.reserve((text.len() * (run.batches.len() - 1)).min(4 * RUN_BYTES) * 9 / 8);
            }
            rows += batch.rows;
        }
        if run.is_last && self.format == Format::Json {
            text.push_str(if rows == 0 { "[]\n" } else { "\n]\n" });
        }
        Ok(text)
    }

    fn push_rows(&self, batch: &Batch, rows_before: usize, text: &mut String) -> Result<(), Unfit> {
        let columns: Vec<_> =
            batch.columns.iter().zip(&self.fields).map(|(array, field)| Reader::new(array, &field.ty)).collect();
        let mut cells = Vec::new();
        columns.iter().for_each(|column| list_cells(column, &[], &mut cells));
        let mut speller = Speller::default();
        for row in 0..batch.rows {
            if self.format == Format::Json {
                text.push_str(if rows_before + row == 0 { "[\n" } else { ",\n" });
            }
            let start = text.len();
            if let Some(separator) = self.separator {
                for (column, owners) in &cells {
                    if !column.is_null(row) && !owners.iter().any(|owner| owner.is_null(row)) {
                        speller.cell(column, row, separator, text);
                    }
                    text.push(separator);
                }
                end_row(text);
            } else {
                text.push('{');
                for (key, column) in self.keys.iter().zip(&columns) {
                    text.push_str(key);
                    speller.value(column, row, text);
                }
                text.push_str(if self.format == Format::JsonLines { "}\n" } else { "}" });
            }
            if text.len() - start > MOST_RECORD_BYTES {
                let (row, limit) = (rows_before + row + 1, MOST_RECORD_BYTES >> 20);
                return Err(Unfit(format!("row {row} is longer than the limit of {limit} MiB for text; use Parquet")));
            }
        }
        Ok(())
    }
}

/// The column of each cell of a row, with the structs around it.
fn list_cells<'a>(
    column: &'a Reader<'a>,
    owners: &[&'a Reader<'a>],
    cells: &mut Vec<(&'a Reader<'a>, Vec<&'a Reader<'a>>)>,
) {
    if is_spread(column.ty) {
        column.fields().iter().for_each(|field| list_cells(field, &[owners, &[column]].concat(), cells));
    } else {
        cells.push((column, owners.to_vec()));
    }
}

/// Replaces the separator after the last cell.
fn end_row(text: &mut String) {
    text.pop();
    text.push('\n');
}

/// Whether any byte `is_special`. It tests eight or sixteen at a time, which `any` does not.
#[inline]
fn has(text: &str, is_special: impl Fn(u8) -> bool) -> bool {
    #[inline]
    fn in_blocks<const N: usize>(bytes: &[u8], is_special: impl Fn(u8) -> bool) -> bool {
        let blocks = bytes.as_chunks::<N>().0.iter().chain(bytes.last_chunk());
        blocks.fold(false, |found, block| block.iter().fold(found, |found, &byte| found | is_special(byte)))
    }
    match text.len() {
        ..8 => text.bytes().any(is_special),
        8..16 => in_blocks::<8>(text.as_bytes(), is_special),
        _ => in_blocks::<16>(text.as_bytes(), is_special),
    }
}

fn push_cell(cell: &str, separator: char, must_quote: bool, text: &mut String) {
    let is_special = |byte: u8| (byte == b'"') | (byte == b'\r') | (byte == b'\n') | (byte == separator as u8);
    if must_quote || cell.is_empty() || unpadded(cell).len() < cell.len() || has(cell, is_special) {
        text.push('"');
        text.extend(cell.split('"').flat_map(|piece| ["\"\"", piece]).skip(1));
        text.push('"');
    } else {
        text.push_str(cell);
    }
}

fn is_nested(ty: &Type) -> bool {
    matches!(ty.kind, Kind::List(_) | Kind::Map(_) | Kind::Struct(_))
}

#[derive(Default)]
struct Speller {
    scratch: String,
}

impl Speller {
    /// Adds a cell that is not null.
    #[inline]
    fn cell(&mut self, column: &Reader<'_>, row: usize, separator: char, text: &mut String) {
        match column.ty.kind {
            Kind::String | Kind::Enum(_) | Kind::Bytes | Kind::TimeDelta(_) => {
                push_cell(leaf(column, row, &mut self.scratch), separator, false, text);
            }
            _ if is_nested(column.ty) => {
                let mut json = String::new();
                self.value(column, row, &mut json);
                push_cell(&json, separator, false, text);
            }
            _ => spell::push(column, row, text),
        }
    }

    fn object(&mut self, fields: &[Field], columns: &[Reader<'_>], row: usize, json: &mut String) {
        enclose(['{', '}'], fields.iter().zip(columns), json, |(field, column), json| {
            push_string(field.outside_name(), json);
            json.push(':');
            self.value(column, row, json);
        });
    }

    fn value(&mut self, column: &Reader<'_>, row: usize, json: &mut String) {
        match &column.ty.kind {
            _ if column.is_null(row) => json.push_str("null"),
            Kind::Struct(inner) => self.object(&inner.fields, column.fields(), row, json),
            Kind::Map(_)
                if let (entries, range) = column.items(row)
                    && let [keys, values] = entries.fields()
                    && !keys.ty.nullable
                    && !is_nested(keys.ty) =>
            {
                enclose(['{', '}'], range, json, |entry, json| {
                    push_string(leaf(keys, entry, &mut self.scratch), json);
                    json.push(':');
                    self.value(values, entry, json);
                });
            }
            Kind::List(_) | Kind::Map(_) => {
                let (items, range) = column.items(row);
                enclose(['[', ']'], range, json, |item, json| self.value(items, item, json));
            }
            Kind::String | Kind::Enum(_) | Kind::Bytes | Kind::TimeDelta(_) => {
                push_string(leaf(column, row, &mut self.scratch), json);
            }
            Kind::Date | Kind::Timestamp(_) | Kind::NaiveDateTime(_) => {
                json.push('"');
                spell::push(column, row, json);
                json.push('"');
            }
            _ => {
                let start = json.len();
                spell::push(column, row, json);
                // JSON has no number for `NaN` or `Infinity`.
                if let Some(b'N' | b'y') = json.as_bytes().last() {
                    json.insert(start, '"');
                    json.push('"');
                }
            }
        }
    }
}

fn enclose<T>(
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    json: &mut String,
    mut push: impl FnMut(T, &mut String),
) {
    json.push(open);
    for (index, item) in items.enumerate() {
        json.push_str(if index == 0 { "" } else { "," });
        push(item, json);
    }
    json.push(close);
}

fn push_string(text: &str, json: &mut String) {
    if has(text, |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        json.push_str(&serde_json::to_string(text).expect("any text is a JSON string"));
    } else {
        json.push('"');
        json.push_str(text);
        json.push('"');
    }
}

/// The text of a value that has nothing inside it. `buffer` holds it if the column does not.
#[inline]
fn leaf<'a>(column: &Reader<'a>, row: usize, buffer: &'a mut String) -> &'a str {
    spell::held(column, row).unwrap_or_else(|| {
        buffer.clear();
        spell::push(column, row, buffer);
        buffer
    })
}
