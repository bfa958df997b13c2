//! Spreads work over the cores.

use std::ops::Range;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, mpsc};

/// From this many rows on, a table is worth starting threads for.
pub const LARGE: usize = 1 << 15;

pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| {
        // Whatever is about to work on a large table asks this first.
        keep_freed_memory();
        std::thread::available_parallelism().map_or(1, usize::from)
    });
    *CORES
}

/// glibc gives free memory back to the system once it has twice the largest block that it has seen freed, at first
/// 128 kB. Each batch would then fault its pages in anew. This block is never touched, so it costs nothing.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

/// `0..count` in `parts` ranges of about one size.
pub fn shares(count: usize, parts: usize) -> Vec<Range<usize>> {
    (0..parts).map(|part| count * part / parts..count * (part + 1) / parts).collect()
}

/// The result of `work` for each item, in the order of the items. The calling thread takes its share.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    map_for(LARGE, items, work)
}

/// Like [`map`] if the items have so many `rows` in all that threads are worth it, and otherwise on the calling thread.
///
/// It moves values through pointers, since locks and iterators for each `T` and `R` were 5% of what a test links.
pub fn map_for<T: Send, R: Send>(rows: usize, mut items: Vec<T>, work: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    let count = items.len();
    let mut results = Vec::<R>::with_capacity(count);
    // SAFETY: both vectors have room for `count` values, and each index comes once. So each item is moved out once, and
    // each result is written before the length takes it in. After a panic, values are leaked and none is dropped twice.
    unsafe {
        items.set_len(0);
        let (from, to) =
            (AtomicPtr::new(items.as_mut_ptr().cast::<()>()), AtomicPtr::new(results.as_mut_ptr().cast::<()>()));
        each_index(rows, count, &|index| {
            let item = from.load(Relaxed).cast::<T>().add(index).read();
            to.load(Relaxed).cast::<R>().add(index).write(work(item));
        });
        results.set_len(count);
    }
    results
}

/// Calls `work` once for each index below `count`, and returns when every call has. It panics if one of them does.
fn each_index(rows: usize, count: usize, work: &(dyn Fn(usize) + Sync)) {
    if rows < LARGE {
        return (0..count).for_each(work);
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        while let index = next.fetch_add(1, Relaxed)
            && index < count
        {
            work(index);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..count.min(cores()) {
            // Where no thread can be had, the others do its share.
            drop(std::thread::Builder::new().spawn_scoped(scope, worker));
        }
        worker();
    });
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
