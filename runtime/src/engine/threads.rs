//! Spreads work over the cores.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, mpsc};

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

/// Like [`map`] if the items have so many `rows` in all that threads are worth it, and otherwise on the calling thread.
pub fn map_for<T: Send, R: Send>(rows: usize, items: Vec<T>, work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    if rows < LARGE { items.into_iter().map(work).collect() } else { map(items, work) }
}

/// How many results of one item may wait for those of the items before it.
const MOST_WAITING: usize = 16;

/// Does one item. It passes on each result through a function, which says whether more are wanted.
type Work<'a, T, R> = dyn Fn(T, &dyn Fn(R) -> bool) + Sync + 'a;

/// Works on `items` on every core, while the calling thread takes the results in the order of the items. Workers that
/// are far ahead wait, so memory does not grow with the number of items. An error from `take` ends all.
pub fn in_order<T, R: Send, E>(
    items: impl Iterator<Item = T> + Send,
    work: &Work<'_, T, R>,
    take: &mut dyn FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let items = Mutex::new(items.fuse());
    let (announce, announced) = mpsc::sync_channel(cores());
    std::thread::scope(|scope| {
        for announce in vec![announce; cores()] {
            let items = &items;
            let next = move || {
                // Held until the item is announced, so that announcements are in order.
                let mut items = items.lock().ok()?;
                let (item, (sender, results)) = (items.next()?, mpsc::sync_channel(MOST_WAITING));
                announce.send(results).ok().map(|()| (item, sender))
            };
            scope.spawn(move || {
                while let Some((item, sender)) = next() {
                    work(item, &|result| sender.send(result).is_ok());
                }
            });
        }
        announced.into_iter().flatten().try_for_each(take)
    })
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
