//! What a call gave on its latest inputs, so that several results, checks and reports need only one run.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::columns::Batch;
use crate::plan::Error;

/// Enough for a check and its reruns.
const MOST_RUNS: usize = 8;
/// A run with more rows than this is remembered alone.
const MOST_ROWS: usize = 10_000;

type Outputs = Result<Vec<Vec<Batch>>, Error>;

#[derive(Default)]
pub struct Memo(Mutex<VecDeque<Entry>>);

struct Entry {
    tables: Vec<Batch>,
    partitions: usize,
    outputs: Outputs,
}

impl Memo {
    pub fn recall(&self, tables: &[Batch], partitions: usize, call: impl FnOnce() -> Outputs) -> Outputs {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |(one, other): (&Batch, &Batch)| one.rows == other.rows && one.columns == other.columns;
        let fits = |entry: &Entry| entry.partitions == partitions && entry.tables.iter().zip(tables).all(is_same);
        if let Some(entry) = entries.iter().position(fits).and_then(|index| entries.remove(index)) {
            entries.push_front(entry);
            return entries[0].outputs.clone();
        }
        let outputs = call();
        let rows: usize = outputs.iter().flatten().flatten().chain(tables).map(|batch| batch.rows).sum();
        entries.truncate(if rows > MOST_ROWS { 0 } else { MOST_RUNS - 1 });
        entries.push_front(Entry { tables: tables.to_vec(), partitions, outputs: outputs.clone() });
        outputs
    }
}
