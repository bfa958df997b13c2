//! Cells and tables as text that is valid table syntax.

use chrono::{NaiveDateTime, SecondsFormat};
use unicode_width::UnicodeWidthStr;

use super::{Batch, Date, Field, Kind, Reader, Timestamp, Value, Values, scaled};

/// A cell as it would be written. Text is quoted, and what cannot be seen in it is escaped.
pub fn cell(column: &Reader<'_>, row: usize) -> String {
    if column.is_null(row) {
        return "null".into();
    }
    match &column.ty.kind {
        Kind::Bool => bool::read(column, row).to_string(),
        Kind::F32 => float("f32", format!("{:?}", f32::read(column, row))),
        Kind::F64 => float("f64", format!("{:?}", f64::read(column, row))),
        Kind::String => quoted(String::lend(column, row)),
        Kind::Bytes => format!("b\"{}\"", bytes::Bytes::lend(column, row).escape_ascii()),
        kind if *kind == Kind::DECIMAL => {
            let (digits, places) = scaled::trimmed(column.integer(row), kind.places());
            scaled::text(digits, places)
        }
        Kind::Decimal { scale, .. } => scaled::text(column.integer(row), *scale),
        Kind::Date => format!("\"{}\"", Date::read(column, row)),
        Kind::Timestamp(_) => {
            format!("\"{}\"", Timestamp::read(column, row).to_rfc3339_opts(SecondsFormat::AutoSi, true))
        }
        Kind::NaiveDateTime(_) => format!("\"{}\"", NaiveDateTime::read(column, row)),
        kind @ Kind::TimeDelta(_) => duration(column.integer(row) * scaled::power_of_ten(9 - kind.places())),
        Kind::List(_) => {
            let (items, range) = column.items(row);
            format!("[{}]", joined(range.map(|item| cell(items, item))))
        }
        Kind::Map(_) => {
            let (entries, range) = column.items(row);
            let part = |part: usize, entry| cell(&entries.fields()[part], entry);
            format!("{{{}}}", joined(range.map(|entry| format!("{}: {}", part(0, entry), part(1, entry)))))
        }
        Kind::Struct(inner) => {
            let fields = inner.fields.iter().zip(column.fields());
            let fields = fields.map(|(field, values)| format!("{}: {}", identifier(&field.name), cell(values, row)));
            format!("{} {{ {} }}", inner.name, joined(fields))
        }
        Kind::Enum(inner) => match column.values {
            Values::U32(values) => format!("{}::{}", inner.name, inner.variants[values[row] as usize].0),
            _ => column.mismatch(),
        },
        _ => column.integer(row).to_string(),
    }
}

fn quoted(text: &str) -> String {
    // Rust counts these as printable, but they show as a space or as nothing.
    const BLANKS: [char; 6] = ['\u{115f}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{ffa0}', '\u{fffc}'];
    BLANKS.iter().fold(format!("{text:?}"), |text, &blank| {
        if text.contains(blank) { text.replace(blank, &blank.escape_unicode().to_string()) } else { text }
    })
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn float(ty: &str, debug: String) -> String {
    match debug.as_str() {
        "NaN" => format!("{ty}::NAN"),
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        _ => debug,
    }
}

fn duration(nanos: i128) -> String {
    const SECOND: i128 = 1_000_000_000;
    const UNITS: [(&str, i128); 6] = [
        ("d", 86_400 * SECOND),
        ("h", 3600 * SECOND),
        ("m", 60 * SECOND),
        ("s", SECOND),
        ("ms", 1_000_000),
        ("us", 1000),
    ];
    let (unit, size) = UNITS.into_iter().find(|(_, size)| nanos % size == 0).unwrap_or(("ns", 1));
    if nanos == 0 { "0s".into() } else { format!("{}{unit}", nanos / size) }
}

/// A field's name as Rust source.
pub fn identifier(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false \
        final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct \
        trait true try type typeof unsafe unsized use virtual where while yield";
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name.into() }
}

/// How many terminal columns `text` takes.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Foreign text, such as an error message, with what could drive a terminal escaped. Line breaks stay.
pub fn harmless(text: &str) -> String {
    let escaped = |c: char| !matches!(c, '\n' | '"' | '\'' | '\\') && c.escape_debug().len() > 1;
    text.chars().map(|c| if escaped(c) { c.escape_debug().to_string() } else { c.into() }).collect()
}

/// Each row as a tuple, such as `("a",  1),`, with its cells under those of the other rows.
pub fn tuples(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (index, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[index] = widths[index].max(width(cell));
    }
    let line = |row: &Vec<String>| {
        let Some((last, cells)) = row.split_last() else { return "(),".into() };
        let padded =
            cells.iter().zip(&widths).map(|(cell, wide)| format!("{cell},{} ", " ".repeat(wide - width(cell))));
        format!("({}{last}),", padded.collect::<String>())
    };
    rows.iter().map(line).collect()
}

/// The lines of a table: `header`, then at most `limit` rows of the columns that have a header cell.
pub fn table_lines(
    fields: &[Field],
    batch: &Batch,
    limit: usize,
    header: &dyn Fn(&Field) -> Option<String>,
) -> Vec<String> {
    let shown = fields
        .iter()
        .zip(&batch.columns)
        .filter_map(|(field, array)| Some((header(field)?, Reader::new(array, &field.ty))));
    let (names, columns): (Vec<_>, Vec<_>) = shown.unzip();
    let mut rows = vec![names];
    rows.extend((0..batch.rows.min(limit)).map(|row| columns.iter().map(|column| cell(column, row)).collect()));
    let mut lines = tuples(&rows);
    if batch.rows > limit {
        lines.push(format!("// and {} more", count(batch.rows - limit, "row")));
    }
    lines
}

/// At most `limit` rows under their column names, each line after `indent`.
pub fn table(fields: &[Field], batch: &Batch, limit: usize, indent: &str) -> String {
    let lines = table_lines(fields, batch, limit, &|field| field.shown_name().map(str::to_owned));
    lines.iter().map(|line| format!("{indent}{line}")).collect::<Vec<_>>().join("\n")
}

/// `1 row`, `2 rows`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
