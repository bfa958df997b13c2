//! Writes Avro, compressed with Snappy.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use serde_json::{Value, json};

use super::{MAGIC, Marker};
use crate::columns::exchange::quoted;
use crate::columns::{Field, Kind, Reader, TimeUnit, Type, Unfit, Values};
use crate::files::Sink;
use crate::files::decode::MOST_BLOCK_BYTES;
use crate::files::runs::{self, RUN_BYTES, Run};

const BLOCK_BYTES: usize = 1 << 20;

pub fn sink<'a>(fields: &[Field], mut out: Box<dyn Write + Send + 'a>) -> Result<Box<dyn Sink + 'a>, Unfit> {
    let random = RandomState::new();
    let marker: Marker = std::array::from_fn(|index| random.hash_one(index) as u8);
    let mut header = MAGIC.to_vec();
    long(&mut header, 2);
    for text in ["avro.schema", &record(fields, &mut 0)?.to_string(), "avro.codec", "snappy"] {
        bytes(&mut header, text.as_bytes());
    }
    long(&mut header, 0);
    header.extend(marker);
    out.write_all(&header).map_err(unwritten)?;
    let fields = fields.to_vec();
    Ok(runs::sink(RUN_BYTES, move |run| blocks(&fields, run, &marker), out))
}

fn blocks(fields: &[Field], run: &Run, marker: &Marker) -> Result<Vec<u8>, Unfit> {
    let (mut out, mut block, mut rows, mut left) = (Vec::new(), Vec::new(), 0, run.rows());
    for batch in &run.batches {
        let columns = batch.columns.iter().zip(fields).map(|(column, field)| Reader::new(column, &field.ty));
        let columns: Vec<_> = columns.collect();
        for row in 0..batch.rows {
            columns.iter().for_each(|column| cell(&mut block, column, row));
            (rows, left) = (rows + 1, left - 1);
            if block.len() >= BLOCK_BYTES || left == 0 {
                long(&mut out, std::mem::take(&mut rows));
                bytes(&mut out, &packed(&block)?);
                out.extend(marker);
                block.clear();
            }
        }
    }
    Ok(out)
}

fn packed(block: &[u8]) -> Result<Vec<u8>, Unfit> {
    let mut packed = snap::raw::Encoder::new().compress_vec(block).map_err(unwritten)?;
    packed.extend(crc32fast::hash(block).to_be_bytes());
    if packed.len().max(block.len()) > MOST_BLOCK_BYTES {
        return Err(Unfit("a row is over the limit of 1 GiB".into()));
    }
    Ok(packed)
}

fn unwritten(error: impl ToString) -> Unfit {
    Unfit(error.to_string())
}

/// `records` counts those so far, since each needs a name of its own.
pub(super) fn record(fields: &[Field], records: &mut usize) -> Result<Value, Unfit> {
    *records += 1;
    let (own_name, mut described) = (format!("Record{records}"), Vec::<Value>::new());
    for field in fields {
        let name = field.outside_name().replace([' ', '-'], "_");
        let is_valid = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_valid || described.iter().any(|earlier| earlier["name"] == name) {
            return Err(Unfit(format!(
                "Avro cannot name a column {}: its names are distinct, of ASCII letters, digits and `_`, and start \
                 with no digit",
                quoted(field.outside_name())
            )));
        }
        described.push(json!({ "name": name, "type": schema(&field.ty, records)? }));
    }
    Ok(json!({ "type": "record", "name": own_name, "fields": described }))
}

fn schema(ty: &Type, records: &mut usize) -> Result<Value, Unfit> {
    let decimal = |precision: u8, scale: u8| json!({ "type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale });
    let time = |meaning: &str, unit: &TimeUnit| {
        let unit = if *unit == TimeUnit::Micros { "micros" } else { "nanos" };
        json!({ "type": "long", "logicalType": format!("{meaning}-{unit}") })
    };
    let plain = match &ty.kind {
        Kind::Bool => json!("boolean"),
        Kind::I8 | Kind::I16 | Kind::I32 | Kind::U8 | Kind::U16 => json!("int"),
        Kind::I64 | Kind::U32 => json!("long"),
        Kind::U64 => decimal(20, 0),
        Kind::F32 => json!("float"),
        Kind::F64 => json!("double"),
        Kind::String | Kind::Enum(_) => json!("string"),
        Kind::Bytes => json!("bytes"),
        Kind::Decimal { precision, scale } => decimal(*precision, *scale),
        Kind::Date => json!({ "type": "int", "logicalType": "date" }),
        Kind::Timestamp(unit) => time("timestamp", unit),
        Kind::NaiveDateTime(unit) => time("local-timestamp", unit),
        // Avro's own duration stops at milliseconds, and cannot be negative.
        Kind::TimeDelta(unit) => time("arrow.duration", unit),
        Kind::Map(entry) if *entry.children()[0] == Type::required(Kind::String) => {
            json!({ "type": "map", "values": schema(entry.children()[1], records)? })
        }
        Kind::List(item) | Kind::Map(item) => json!({ "type": "array", "items": schema(item, records)? }),
        Kind::Struct(inner) => record(&inner.fields, records)?,
    };
    Ok(if ty.nullable { json!(["null", plain]) } else { plain })
}

pub(super) fn cell(out: &mut Vec<u8>, column: &Reader<'_>, row: usize) {
    if column.ty.nullable {
        long(out, (!column.is_null(row)).into());
        if column.is_null(row) {
            return;
        }
    }
    match (&column.values, &column.ty.kind) {
        (Values::Bool(values), _) => out.push(values.value(row).into()),
        (Values::F32(values), _) => out.extend(values[row].to_le_bytes()),
        (Values::F64(values), _) => out.extend(values[row].to_le_bytes()),
        (Values::Text(values), _) => bytes(out, values.value(row).as_bytes()),
        (Values::Bytes(values), _) => bytes(out, values.value(row)),
        (Values::U32(values), Kind::Enum(inner)) => bytes(out, inner.variants[values[row] as usize].1.as_bytes()),
        (Values::I128(_) | Values::U64(_), _) => {
            let digits = column.integer(row);
            let sign_bits = if digits < 0 { digits.leading_ones() } else { digits.leading_zeros() };
            bytes(out, &digits.to_be_bytes()[(sign_bits as usize - 1) / 8..]);
        }
        (Values::List { .. }, _) => {
            let (items, range) = column.items(row);
            if !range.is_empty() {
                long(out, range.len() as i64);
                range.for_each(|item| cell(out, items, item));
            }
            long(out, 0);
        }
        (Values::Struct(fields), _) => fields.iter().for_each(|field| cell(out, field, row)),
        _ => long(out, column.integer(row) as i64),
    }
}

fn long(out: &mut Vec<u8>, number: i64) {
    let mut bits = ((number << 1) ^ (number >> 63)).cast_unsigned();
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
}

fn bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    long(out, bytes.len() as i64);
    out.extend_from_slice(bytes);
}
