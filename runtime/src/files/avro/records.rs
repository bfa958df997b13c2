//! Avro records that stand alone, as messages do.

use super::column::Input;
use super::schema::Schema;
use super::{Rows, write};
use crate::columns::exchange::{self, excerpt};
use crate::columns::{Batch, Field, Reader, Unfit};
use crate::files::decode::{Decoded, Problem, damaged};
use crate::files::messages::Codec;

pub struct Records {
    fields: Vec<Field>,
    row: Schema,
    /// The fields of `row` that are decoded, in order.
    chosen: Vec<usize>,
    has_own_schema: bool,
}

fn unfit(problem: Problem) -> Unfit {
    match problem {
        Problem::Damaged(how) => Unfit(format!("it is not Avro of the schema: {}", excerpt(&how))),
        Problem::Other(why) => Unfit(why),
    }
}

impl Records {
    pub fn new(fields: &[Field], schema: Option<&[u8]>) -> Result<Self, Unfit> {
        let row = match schema {
            Some(schema) => Schema::of_row(schema),
            None => Schema::of_row(write::record(fields, &mut 0)?.to_string().as_bytes()),
        };
        let row = row.map_err(|(Problem::Damaged(why) | Problem::Other(why))| Unfit(excerpt(&why)))?;
        let mut chosen = exchange::file_positions(fields, &row.fields())?;
        chosen.sort_unstable();
        Ok(Self { fields: fields.to_vec(), row, chosen, has_own_schema: schema.is_none() })
    }

    fn rows(&self, messages: &[&[u8]]) -> Decoded<Batch> {
        let mut rows = Rows::new(&self.row, &self.chosen);
        for message in messages {
            let mut input = Input::new(message);
            rows.push(&mut input)?;
            if !input.is_empty() {
                return damaged("bytes are left after the record");
            }
        }
        Ok(exchange::import_from_file(&self.fields, &rows.finish()?, 0)?)
    }
}

impl Codec for Records {
    fn decode(&self, messages: &[&[u8]]) -> Result<Batch, Unfit> {
        self.rows(messages).map_err(unfit)
    }

    fn encode(&self, rows: &Batch) -> Result<Vec<Vec<u8>>, Unfit> {
        if !self.has_own_schema {
            return Err(Unfit("Avro messages are written only in the schema of the declared columns".into()));
        }
        let columns = rows.columns.iter().zip(&self.fields).map(|(column, field)| Reader::new(column, &field.ty));
        let columns: Vec<_> = columns.collect();
        let message = |row| {
            let mut message = Vec::new();
            columns.iter().for_each(|column| write::cell(&mut message, column, row));
            message
        };
        Ok((0..rows.rows).map(message).collect())
    }
}
