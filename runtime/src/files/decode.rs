//! What the binary formats share: each decodes Arrow batches, which are checked and converted here.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, Fields};

use super::{Format, Origin, Part};
use crate::columns::exchange::{self, excerpt};
use crate::columns::{Batch, Field, Unfit};
use crate::engine::Settings;
use crate::typed::catch;

/// The most bytes of one Avro block or Arrow batch, which is held whole, before or after it is decompressed.
pub const MOST_BLOCK_BYTES: usize = 1 << 30;

/// Why a file cannot be read.
pub enum Problem {
    /// It breaks its format's rules.
    Damaged(String),
    Other(String),
}

pub type Decoded<T> = Result<T, Problem>;

pub fn damaged<T>(how: impl Into<String>) -> Decoded<T> {
    Err(Problem::Damaged(how.into()))
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Damaged("it ends too early".into()),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<ArrowError> for Problem {
    fn from(error: ArrowError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<Unfit> for Problem {
    fn from(unfit: Unfit) -> Self {
        Self::Other(unfit.0)
    }
}

/// Consecutive rows of a file.
pub struct Stretch {
    pub rows_before: usize,
    /// How many rows the file says there are.
    pub rows: Option<usize>,
    pub batches: Box<dyn Iterator<Item = Decoded<RecordBatch>> + Send>,
}

/// Given a file's columns, says which to decode, in the file's order.
pub type Choose<'a> = &'a dyn Fn(&Fields) -> Decoded<Vec<usize>>;

/// Reads one format, in at most so many stretches.
pub type Decoder = fn(&Origin, Choose, usize) -> Decoded<Vec<Stretch>>;

pub fn read(
    decoder: Decoder,
    origin: &Origin,
    format: Format,
    fields: &[Field],
    wanted: &[usize],
    parts: usize,
) -> Result<Vec<Part>, Unfit> {
    let fields: Arc<[Field]> = wanted.iter().map(|&index| fields[index].clone()).collect();
    let choose = |found: &Fields| {
        let mut chosen = exchange::file_positions(&fields, found)?;
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen)
    };
    let stretches = guarded(origin, format, || decoder(origin, &choose, parts.max(1)))?;
    let part = |stretch| -> Part {
        let mut rows = Some(Rows { stretch, fields: fields.clone(), read: 0, rest: None });
        let origin = origin.clone();
        Box::new(std::iter::from_fn(move || {
            let mut current = rows.take()?;
            let next = guarded(&origin, format, || current.next()).transpose()?;
            rows = next.is_ok().then_some(current);
            Some(next)
        }))
    };
    Ok(stretches.into_iter().map(part).collect())
}

/// Runs `work`, and names the file in its error. Arrow's decoders panic on some damaged input.
pub fn guarded<T>(origin: &Origin, format: Format, work: impl FnOnce() -> Decoded<T>) -> Result<T, Unfit> {
    catch(work).unwrap_or_else(|panic| damaged(panic.message)).map_err(|problem| match problem {
        Problem::Damaged(how) => Unfit(format!("{origin}: cut short, damaged or not {format}: {}", excerpt(&how))),
        Problem::Other(why) => Unfit(format!("{origin}: {why}")),
    })
}

struct Rows {
    stretch: Stretch,
    fields: Arc<[Field]>,
    read: usize,
    /// What is left of a batch that is larger than the engine's.
    rest: Option<RecordBatch>,
}

impl Rows {
    fn next(&mut self) -> Decoded<Option<Batch>> {
        let Some(whole) = self.rest.take().map(Ok).or_else(|| self.stretch.batches.next()).transpose()? else {
            return match self.stretch.rows {
                Some(rows) if rows != self.read => damaged(format!("{rows} rows are listed, and {} found", self.read)),
                _ => Ok(None),
            };
        };
        let rows = whole.num_rows().min(Settings::default().batch_rows);
        self.rest = (rows < whole.num_rows()).then(|| whole.slice(rows, whole.num_rows() - rows));
        let before = self.stretch.rows_before + self.read;
        self.read += rows;
        Ok(Some(exchange::import_from_file(&self.fields, &whole.slice(0, rows), before)?))
    }
}

/// Shares out blocks that have so many `rows` each into at most `parts` stretches, which `open` makes lazy readers of.
pub fn stretches<Batches: Iterator<Item = Decoded<RecordBatch>> + Send + 'static>(
    rows: &[usize],
    parts: usize,
    open: impl FnOnce(Range<usize>) -> Decoded<Batches> + Clone + Send + 'static,
) -> Vec<Stretch> {
    let parts = parts.min(rows.len()).max(1);
    let mut rows_before = 0;
    let stretch = |part: usize| {
        let blocks = part * rows.len() / parts..(part + 1) * rows.len() / parts;
        let own: usize = rows[blocks.clone()].iter().sum();
        let open = open.clone();
        let batches = std::iter::once_with(move || open(blocks)).flat_map(|opened| {
            let (batches, problem) = opened.map_or_else(|problem| (None, Some(problem)), |all| (Some(all), None));
            batches.into_iter().flatten().chain(problem.map(Err))
        });
        rows_before += own;
        Stretch { rows_before: rows_before - own, rows: Some(own), batches: Box::new(batches) }
    };
    (0..parts).map(stretch).collect()
}

/// A count or a length that a file states.
pub fn count(stated: impl Into<i64>) -> Decoded<usize> {
    let stated = stated.into();
    usize::try_from(stated).or_else(|_| damaged(format!("it states a size of {stated}")))
}

pub fn within_limit(bytes: usize) -> Decoded<usize> {
    if bytes > MOST_BLOCK_BYTES {
        return Err(Problem::Other("it is damaged, or has a block of rows that is over the limit of 1 GiB".into()));
    }
    Ok(bytes)
}

/// Adds the next `bytes` of `input` to `block`. Memory grows with what is there, not with what a file claims.
pub fn read_block(input: &mut dyn Read, bytes: usize, block: &mut Vec<u8>) -> Decoded<()> {
    block.reserve(within_limit(bytes)?.min(1 << 24));
    if input.take(bytes as u64).read_to_end(block)? < bytes {
        return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
    }
    Ok(())
}

/// `start` and all the `rest` of a pipe, for a format whose index comes last.
pub fn in_memory(mut start: Vec<u8>, rest: &mut dyn Read) -> Decoded<Origin> {
    rest.read_to_end(&mut start)?;
    Ok(Origin::Memory(start.into()))
}

pub fn too_deep() -> Problem {
    Problem::Other(format!("its columns are nested more than {} deep", super::MOST_NESTING))
}
