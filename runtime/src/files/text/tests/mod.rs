mod cells;
mod damage;
mod json;
mod layouts;
mod parts;
mod public;
mod python;
mod round_trip;

use std::io::Write;

use flate2::write::GzEncoder;

use crate::columns::{Batch, Field, Reader, Type, Value, print};
use crate::files::{self, Format, Options, Origin};

fn field<V: Value>(name: &str) -> Field {
    Field::new(name, V::column_type())
}

fn geo() -> Type {
    Type::structure("Geo", vec![field::<f64>("lat"), field::<Option<f64>>("lon")])
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// One way of reading files.
#[derive(Clone)]
struct Reading {
    fields: Vec<Field>,
    options: Options,
}

fn reading(format: Format, fields: &[Field]) -> Reading {
    Reading { fields: fields.to_vec(), options: Options { format: Some(format), ..Options::default() } }
}

fn csv(fields: &[Field]) -> Reading {
    reading(Format::Csv, fields)
}

impl Reading {
    fn with(&self, name: &str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.options.text.set(name, value).unwrap();
        changed
    }

    fn headerless(mut self) -> Self {
        self.options.header = false;
        self
    }

    /// Reads the last part first, so that none can lean on an earlier one.
    fn in_parts(&self, file: &[u8], parts: usize) -> Result<Batch, String> {
        let (origin, all) = (Origin::Memory(file.to_vec().into()), Vec::from_iter(0..self.fields.len()));
        let parts = files::read(&origin, &self.fields, &all, &self.options, parts).map_err(|unfit| unfit.0)?;
        let read: Vec<Vec<_>> = parts.into_iter().rev().map(Iterator::collect).collect();
        let batches: Result<Vec<_>, _> = read.into_iter().rev().flatten().collect();
        Ok(Batch::concat(&self.fields, &batches.map_err(|unfit| unfit.0)?))
    }

    fn show(&self, batch: &Batch) -> String {
        let columns: Vec<_> =
            batch.columns.iter().zip(&self.fields).map(|(array, field)| Reader::new(array, &field.ty)).collect();
        let row = |row| columns.iter().map(|column| print::cell(column, row)).collect::<Vec<_>>().join(", ");
        (0..batch.rows).map(row).collect::<Vec<_>>().join(" | ")
    }

    /// The rows or the error, which must be the same however the file is cut.
    #[track_caller]
    fn outcome(&self, file: &[u8]) -> Result<String, String> {
        let [whole, cut @ ..] = [1, 2, 5, 40].map(|parts| self.in_parts(file, parts).map(|batch| self.show(&batch)));
        for outcome in cut {
            assert_eq!(outcome, whole, "cutting changes {}", file.escape_ascii());
        }
        whole
    }

    #[track_caller]
    fn gives(&self, file: impl AsRef<[u8]>, rows: &str) {
        assert_eq!(self.outcome(file.as_ref()).as_deref(), Ok(rows), "from {}", file.as_ref().escape_ascii());
    }

    #[track_caller]
    fn refuses(&self, file: impl AsRef<[u8]>, words: &str) {
        let outcome = self.outcome(file.as_ref());
        let is_right = |error: &String| error.starts_with("the file in memory") && error.contains(words);
        assert!(outcome.as_ref().is_err_and(is_right), "no {words:?} in {outcome:?}");
    }
}
