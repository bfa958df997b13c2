//! Messages of a stream, each of which is one row.

use serde_json::value::RawValue;

use super::{Format, Options, Origin, avro, text, whole};
use crate::columns::{Batch, Field, Unfit};

/// A row to each message, and back.
pub trait Codec: Send + Sync {
    /// It fails if any message does, whatever the others are. Only the error of a single message names its cause well.
    fn decode(&self, messages: &[&[u8]]) -> Result<Batch, Unfit>;

    fn encode(&self, rows: &Batch) -> Result<Vec<Vec<u8>>, Unfit>;
}

struct Json {
    fields: Vec<Field>,
    options: Options,
}

/// Each message is a JSON object. Of `options`, only those for dates and times count.
pub fn json_codec(fields: &[Field], options: &text::Options) -> Box<dyn Codec> {
    let options = Options { format: Some(Format::JsonLines), text: options.for_messages(), ..Options::default() };
    Box::new(Json { fields: fields.to_vec(), options })
}

/// Each message is one Avro record with no header, in the `schema`, or else in that which a file of `fields` has.
pub fn avro_codec(fields: &[Field], schema: Option<&[u8]>) -> Result<Box<dyn Codec>, Unfit> {
    Ok(Box::new(avro::Records::new(fields, schema)?))
}

impl Codec for Json {
    fn decode(&self, messages: &[&[u8]]) -> Result<Batch, Unfit> {
        let mut lines = Vec::with_capacity(messages.iter().map(|message| message.len() + 1).sum());
        for message in messages {
            // Alone, so that no object can start in one message and end in the next.
            let json: &RawValue =
                serde_json::from_slice(message).map_err(|error| Unfit(format!("it is not JSON: {error}")))?;
            if !json.get().starts_with('{') {
                return Err(Unfit("it is JSON, but no object".into()));
            }
            lines.extend_from_slice(json.get().as_bytes());
            lines.push(b'\n');
        }
        let origin = Origin::Memory(lines.into());
        let batches = whole::read_all(&origin, &self.fields, &self.options).map_err(|Unfit(problem)| {
            Unfit(problem.trim_start_matches(&origin.to_string()).trim_start_matches([',', ':', ' ']).into())
        })?;
        Ok(Batch::concat(&self.fields, &batches))
    }

    fn encode(&self, rows: &Batch) -> Result<Vec<Vec<u8>>, Unfit> {
        let lines = whole::to_bytes(Format::JsonLines, &self.fields, rows)?;
        Ok(lines.split(|&byte| byte == b'\n').take(rows.rows).map(<[u8]>::to_vec).collect())
    }
}
