//! Writes the text formats, in spellings that read back exactly.

use std::fmt::Write as _;
use std::io::{self, Write};

use bytes::Bytes;
use chrono::{NaiveDateTime, SecondsFormat};
use hashbrown::HashSet;

use super::layout::is_spread;
use super::{MOST_CELLS, MOST_RECORD_BYTES, unpadded};
use crate::columns::exchange::quoted;
use crate::columns::{Batch, Date, Field, Kind, Reader, Timestamp, Type, Unfit, Value, print};
use crate::files::{Format, Sink};

/// How much text gathers before it is written.
const BUFFER_BYTES: usize = 64 << 10;

/// Writes batches of `fields` to `out` in one of the four text formats.
pub fn sink<'a>(
    format: Format,
    fields: &[Field],
    out: Box<dyn Write + Send + 'a>,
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
    Ok(Box::new(TextSink { format, separator, fields: fields.to_vec(), out, text, rows: 0 }))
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

struct TextSink<'a> {
    format: Format,
    separator: Option<char>,
    fields: Vec<Field>,
    out: Box<dyn Write + Send + 'a>,
    text: String,
    rows: usize,
}

fn unwritable(error: io::Error) -> Unfit {
    Unfit(error.to_string())
}

impl TextSink<'_> {
    fn drain(&mut self) -> Result<(), Unfit> {
        self.out.write_all(self.text.as_bytes()).map_err(unwritable)?;
        self.text.clear();
        Ok(())
    }
}

impl Sink for TextSink<'_> {
    fn write(&mut self, batch: &Batch) -> Result<(), Unfit> {
        let fields = self.fields.clone();
        let columns: Vec<_> =
            batch.columns.iter().zip(&fields).map(|(array, field)| Reader::new(array, &field.ty)).collect();
        let mut cells = Vec::new();
        columns.iter().for_each(|column| list_cells(column, &[], &mut cells));
        let mut speller = Speller { scratch: String::new() };
        let mut cell = String::new();
        for row in 0..batch.rows {
            if self.format == Format::Json {
                self.text.push_str(if self.rows == 0 { "[\n" } else { ",\n" });
            }
            let (start, text) = (self.text.len(), &mut self.text);
            if let Some(separator) = self.separator {
                for (column, owners) in &cells {
                    if !column.is_null(row) && !owners.iter().any(|owner| owner.is_null(row)) {
                        push_cell(speller.cell(column, row, &mut cell), separator, false, text);
                    }
                    text.push(separator);
                }
                end_row(text);
            } else {
                speller.object(&fields, &columns, row, text);
                text.push_str(if self.format == Format::JsonLines { "\n" } else { "" });
            }
            self.rows += 1;
            if text.len() - start > MOST_RECORD_BYTES {
                let limit = MOST_RECORD_BYTES >> 20;
                return Err(Unfit(format!(
                    "row {} is longer than the limit of {limit} MiB for text; use Parquet",
                    self.rows
                )));
            }
            if text.len() >= BUFFER_BYTES {
                self.drain()?;
            }
        }
        self.drain()
    }

    fn finish(mut self: Box<Self>) -> Result<(), Unfit> {
        if self.format == Format::Json {
            self.text.push_str(if self.rows == 0 { "[]\n" } else { "\n]\n" });
        }
        self.drain()?;
        self.out.flush().map_err(unwritable)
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

fn push_cell(cell: &str, separator: char, must_quote: bool, text: &mut String) {
    let is_special = |byte: u8| matches!(byte, b'"' | b'\r' | b'\n') || char::from(byte) == separator;
    if must_quote || cell.is_empty() || unpadded(cell).len() < cell.len() || cell.bytes().any(is_special) {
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

struct Speller {
    scratch: String,
}

impl Speller {
    /// The text of a cell that is not null. `buffer` holds it if the column does not.
    fn cell<'a>(&mut self, column: &Reader<'a>, row: usize, buffer: &'a mut String) -> &'a str {
        if !is_nested(column.ty) {
            return leaf(column, row, buffer);
        }
        buffer.clear();
        self.value(column, row, buffer);
        buffer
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
            kind => {
                let text = leaf(column, row, &mut self.scratch);
                let is_bare = match kind {
                    // JSON has no number for `NaN` or `Infinity`.
                    Kind::F32 | Kind::F64 => !text.ends_with(['N', 'y']),
                    Kind::Bool | Kind::Decimal { .. } => true,
                    _ => kind.is_signed() || kind.is_unsigned(),
                };
                if is_bare { json.push_str(text) } else { push_string(text, json) }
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
    if text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        json.push_str(&serde_json::to_string(text).expect("any text is a JSON string"));
    } else {
        json.extend(["\"", text, "\""]);
    }
}

/// The text of a value that has nothing inside it. `buffer` holds it if the column does not.
fn leaf<'a>(column: &Reader<'a>, row: usize, buffer: &'a mut String) -> &'a str {
    buffer.clear();
    let written = match &column.ty.kind {
        Kind::String => return String::lend(column, row),
        Kind::Enum(inner) => return inner.variants[u32::read(column, row) as usize].1,
        Kind::Bool => return if bool::read(column, row) { "true" } else { "false" },
        Kind::F32 => write!(buffer, "{:?}", f32::read(column, row)),
        Kind::F64 => write!(buffer, "{:?}", f64::read(column, row)),
        Kind::Bytes => Bytes::lend(column, row).iter().try_for_each(|&byte| match byte {
            b' '..=b'~' if byte != b'\\' => buffer.write_char(byte.into()),
            _ => write!(buffer, "\\x{byte:02X}"),
        }),
        Kind::Date => write!(buffer, "{}", Date::read(column, row)),
        Kind::Timestamp(_) => {
            buffer.write_str(&Timestamp::read(column, row).to_rfc3339_opts(SecondsFormat::AutoSi, true))
        }
        Kind::NaiveDateTime(_) => write!(buffer, "{:?}", NaiveDateTime::read(column, row)),
        Kind::Decimal { .. } | Kind::TimeDelta(_) => buffer.write_str(&print::cell(column, row)),
        _ => write!(buffer, "{}", column.integer(row)),
    };
    written.expect("a string takes any text");
    if column.ty.kind.is_float() && buffer.ends_with("inf") {
        buffer.replace_range(buffer.len() - 3.., "Infinity");
    }
    buffer
}
