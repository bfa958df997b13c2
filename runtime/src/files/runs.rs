//! Gathers the rows of a file into runs, and encodes the runs side by side.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::Sink;
use crate::columns::{Batch, Unfit};
use crate::engine::{Settings, threads};

/// The most runs that are encoded at once, which bounds the memory.
const MOST_RUNS: usize = 8;
/// The size of a run where the format does not call for more.
pub const RUN_BYTES: usize = 2 << 20;

/// Consecutive rows. Only the last run of a file may have none.
#[derive(Default)]
pub struct Run {
    pub batches: Vec<Batch>,
    pub rows_before: usize,
    pub is_last: bool,
}

impl Run {
    pub fn rows(&self) -> usize {
        self.batches.iter().map(|batch| batch.rows).sum()
    }
}

/// Takes the encoded runs in order.
pub trait Store<T>: Send {
    fn put(&mut self, encoded: T) -> Result<(), Unfit>;
    fn finish(self) -> Result<(), Unfit>;
}

impl Store<Vec<u8>> for Box<dyn Write + Send + '_> {
    fn put(&mut self, bytes: Vec<u8>) -> Result<(), Unfit> {
        self.write_all(&bytes).map_err(|error| Unfit(error.to_string()))
    }

    fn finish(mut self) -> Result<(), Unfit> {
        self.flush().map_err(|error| Unfit(error.to_string()))
    }
}

type Encode<T> = dyn Fn(&Run) -> Result<T, Unfit> + Send + Sync;

struct Runs<T, S> {
    encode: Arc<Encode<T>>,
    store: S,
    run_bytes: usize,
    run: Run,
    bytes: usize,
    under_way: VecDeque<JoinHandle<Result<T, Unfit>>>,
}

/// A run ends once its cells take `run_bytes` in memory. A file of one run starts no thread.
pub fn sink<'a, T: Send + 'static>(
    run_bytes: usize,
    encode: impl Fn(&Run) -> Result<T, Unfit> + Send + Sync + 'static,
    store: impl Store<T> + 'a,
) -> Box<dyn Sink + 'a> {
    let encode = Arc::new(encode);
    Box::new(Runs { encode, store, run_bytes, run: Run::default(), bytes: 0, under_way: VecDeque::new() })
}

impl<T: Send + 'static, S: Store<T>> Runs<T, S> {
    fn store_until(&mut self, left: usize) -> Result<(), Unfit> {
        while self.under_way.len() > left
            && let Some(oldest) = self.under_way.pop_front()
        {
            self.store.put(oldest.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)?;
        }
        Ok(())
    }

    fn end_run(&mut self) -> Result<(), Unfit> {
        let next = Run { rows_before: self.run.rows_before + self.run.rows(), ..Run::default() };
        let run = Arc::new(std::mem::replace(&mut self.run, next));
        self.bytes = 0;
        let (encode, shared) = (Arc::clone(&self.encode), Arc::clone(&run));
        match thread::Builder::new().spawn(move || encode(&shared)) {
            Ok(encoding) => self.under_way.push_back(encoding),
            Err(_) => return self.store_until(0).and_then(|()| self.store.put((self.encode)(&run)?)),
        }
        drop(run);
        self.store_until(threads::cores().min(MOST_RUNS))
    }
}

impl<T: Send + 'static, S: Store<T>> Sink for Runs<T, S> {
    fn write(&mut self, batch: &Batch) -> Result<(), Unfit> {
        if self.bytes >= self.run_bytes {
            self.end_run()?;
        }
        // The few rows that a filter left would keep all that was read with them.
        let is_sparse = batch.rows < Settings::default().batch_rows / 4;
        let batch = if is_sparse { batch.clone().compacted() } else { batch.clone() };
        self.bytes += batch.bytes();
        self.run.batches.extend((batch.rows > 0).then_some(batch));
        Ok(())
    }

    /// Beside the runs under way, one is gathered and one is stored. Each is held as rows, and again encoded.
    fn hold_at_most(&mut self, bytes: usize) {
        self.run_bytes = self.run_bytes.min(bytes / 2 / (threads::cores().min(MOST_RUNS) + 2));
    }

    fn finish(mut self: Box<Self>) -> Result<(), Unfit> {
        self.run.is_last = true;
        let last = (self.encode)(&self.run);
        self.store_until(0)?;
        self.store.put(last?)?;
        self.store.finish()
    }
}
