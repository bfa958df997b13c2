//! Spreads work over the cores.

use std::ops::Range;
use std::sync::{LazyLock, Mutex};

/// From this many rows on, a table is worth starting threads for.
pub const LARGE: usize = 1 << 15;

pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// `0..count` in `parts` ranges of about one size.
pub fn shares(count: usize, parts: usize) -> Vec<Range<usize>> {
    (0..parts).map(|part| count * part / parts..count * (part + 1) / parts).collect()
}

/// The result of `work` for each item, in the order of the items. The calling thread takes its share.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    let workers = items.len().min(cores());
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let next = || queue.lock().expect("nothing panics while it holds the queue").next();
    on_threads(workers, &|| {
        while let Some((item, result)) = next() {
            *result = Some(work(item));
        }
    });
    results.into_iter().flatten().collect()
}

fn on_threads(workers: usize, work: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        for _ in 1..workers {
            // Where no thread can be had, the others do its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, work));
        }
        work();
    });
}
