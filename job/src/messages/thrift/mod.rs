//! Each message is one Thrift struct, with no envelope or frame.

mod read;
#[cfg(test)]
mod tests;
mod write;

use pipeline_test::job::{self, Batch, Builder, Codec, Field, Kind, Reader, Rounding, Type, Unfit};
use thrift::TConfiguration;
use thrift::protocol::{
    TBinaryInputProtocol, TBinaryOutputProtocol, TCompactInputProtocol, TCompactOutputProtocol, TType,
};

/// The places of a time that no option gives a unit: microseconds.
const USUAL_PLACES: u8 = 6;

#[derive(Clone, Copy, Debug)]
pub enum Protocol {
    Binary,
    Compact,
}

pub struct Thrift {
    fields: Vec<Field>,
    protocol: Protocol,
    /// How many digits of a time or a duration are a fraction of a second, if an option says.
    time_places: Option<u8>,
}

/// Why a value cannot cross, and the fields that it lies in, innermost first.
struct Fault {
    cause: String,
    path: Vec<String>,
}

impl Fault {
    fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), path: Vec::new() }
    }

    fn within(mut self, field: &Field) -> Self {
        self.path.push(field.name.to_string());
        self
    }

    fn into_unfit(mut self) -> Unfit {
        self.path.reverse();
        Unfit(if self.path.is_empty() {
            self.cause
        } else {
            format!("field `{}`: {}", self.path.join("."), self.cause)
        })
    }
}

impl From<Unfit> for Fault {
    fn from(unfit: Unfit) -> Self {
        Self::new(unfit.0)
    }
}

impl From<thrift::Error> for Fault {
    fn from(error: thrift::Error) -> Self {
        Self::new(match error {
            thrift::Error::Transport(_) => "the message ends too early, or is in another protocol".into(),
            thrift::Error::Protocol(error) => format!("it is not Thrift of this protocol: {}", error.message),
            other => other.to_string(),
        })
    }
}

/// What a column of `kind` is written as.
fn wire_type(kind: &Kind) -> TType {
    match kind {
        Kind::Bool => TType::Bool,
        Kind::I8 => TType::I08,
        Kind::I16 | Kind::U8 => TType::I16,
        Kind::I32 | Kind::U16 | Kind::Date | Kind::Enum(_) => TType::I32,
        Kind::I64 | Kind::U32 | Kind::U64 | Kind::Timestamp(_) | Kind::NaiveDateTime(_) | Kind::TimeDelta(_) => {
            TType::I64
        }
        Kind::F32 | Kind::F64 => TType::Double,
        Kind::String | Kind::Bytes | Kind::Decimal { .. } => TType::String,
        Kind::List(_) => TType::List,
        Kind::Map(_) => TType::Map,
        Kind::Struct(_) => TType::Struct,
    }
}

/// Refuses a field with no id, since a guess would put values in the wrong columns.
fn check_fields(fields: &[Field]) -> Result<(), Fault> {
    for (index, field) in fields.iter().enumerate() {
        let checked = match fields[..index].iter().find(|earlier| earlier.id == field.id) {
            _ if field.id.is_none() => {
                Err(Fault::new("Thrift needs its id; put `#[schema(id = 1)]`, with its own number, before it"))
            }
            Some(earlier) => Err(Fault::new(format!("`{}` has the same id", earlier.name))),
            None => check_type(&field.ty),
        };
        checked.map_err(|fault| fault.within(field))?;
    }
    Ok(())
}

fn check_type(ty: &Type) -> Result<(), Fault> {
    match &ty.kind {
        Kind::Struct(inner) => check_fields(&inner.fields),
        Kind::List(item) => check_type(item),
        Kind::Map(entry) => entry.children().into_iter().try_for_each(check_type),
        Kind::Enum(inner) => {
            let is_bad = |(index, number)| inner.numbers[..index].contains(number) || i32::try_from(*number).is_err();
            let bad = inner.numbers.iter().enumerate().position(is_bad).map(|index| inner.variants[index].0);
            bad.map_or(Ok(()), |name| {
                Err(Fault::new(format!("`{}::{name}` needs an i32 of its own as its id", inner.name)))
            })
        }
        _ => Ok(()),
    }
}

impl Thrift {
    pub fn new(fields: &[Field], protocol: Protocol, time_places: Option<u8>) -> Result<Self, Unfit> {
        check_fields(fields).map_err(Fault::into_unfit)?;
        Ok(Self { fields: fields.to_vec(), protocol, time_places })
    }

    fn read(&self, mut message: &[u8], columns: &mut [Builder]) -> Result<(), Fault> {
        // So that no message can claim more memory than it has bytes.
        let most = Some(message.len());
        let limits = TConfiguration::builder().max_string_size(most).max_container_size(most).build()?;
        let (fields, places) = (&self.fields, self.time_places);
        match self.protocol {
            Protocol::Binary => {
                read::row(TBinaryInputProtocol::with_config(&mut message, true, limits), places, fields, columns)
            }
            Protocol::Compact => {
                read::row(TCompactInputProtocol::with_config(&mut message, limits), places, fields, columns)
            }
        }?;
        if message.is_empty() { Ok(()) } else { Err(Fault::new("bytes are left after the struct")) }
    }
}

impl Codec for Thrift {
    fn decode(&self, messages: &[&[u8]]) -> Result<Batch, Unfit> {
        let builder = |field: &Field| Builder::new(&field.ty, messages.len(), Rounding::Exact);
        let mut columns: Vec<_> = self.fields.iter().map(builder).collect();
        messages.iter().try_for_each(|message| self.read(message, &mut columns)).map_err(Fault::into_unfit)?;
        let batch = Batch { columns: columns.into_iter().map(Builder::finish).collect(), rows: messages.len() };
        // As for a file: this sorts the maps, and refuses a key that is there twice or a day outside the calendar.
        job::import_from_file(&self.fields, &job::export_with_views(&self.fields, &batch)?, 0)
    }

    fn encode(&self, rows: &Batch) -> Result<Vec<Vec<u8>>, Unfit> {
        let columns = rows.columns.iter().zip(&self.fields).map(|(column, field)| Reader::new(column, &field.ty));
        let (columns, fields, places) =
            (columns.collect::<Vec<_>>(), &self.fields, self.time_places.unwrap_or(USUAL_PLACES));
        let message = |row| {
            let mut message = Vec::new();
            let written = match self.protocol {
                Protocol::Binary => {
                    write::row(TBinaryOutputProtocol::new(&mut message, true), places, fields, &columns, row)
                }
                Protocol::Compact => {
                    write::row(TCompactOutputProtocol::new(&mut message), places, fields, &columns, row)
                }
            };
            written.map(|()| message).map_err(Fault::into_unfit)
        };
        (0..rows.rows).map(message).collect()
    }
}
