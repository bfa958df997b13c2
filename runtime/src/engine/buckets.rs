//! Deals the rows of a large table into buckets that each fit in the cache.
//!
//! Fetching rows from all over a table waits for memory once for each cell. Dealing reads and writes runs of rows, and
//! then a step can jump about within one bucket, on a thread of its own.

use std::ops::Range;

use super::arrays::{concat, row_count};
use super::keys::Members;
use super::{threads, tuned};
use crate::columns::{Batch, Field};
use crate::plan::{Error, Site};

const BUCKET_ROWS: usize = tuned(1 << 15, 3);
const MOST_BUCKETS: usize = tuned(1024, 64);
/// How many rows a bucket gets from one hand, on average.
const RUN_ROWS: usize = tuned(256, 2);

/// How many buckets suit this many rows.
pub fn bucket_count(rows: usize) -> usize {
    if rows < 2 * BUCKET_ROWS { 1 } else { (rows / BUCKET_ROWS).min(MOST_BUCKETS) }
}

/// The bucket of each row. A row whose bucket is past the last is left out.
type Dealer<'d> = &'d (dyn Fn(&Batch) -> Vec<u32> + Sync);

/// Turns the rows of the bucket with this number into its result.
type Work<'w> = &'w (dyn Fn(usize, Batch) -> Result<Batch, Error> + Sync);

/// Some consecutive rows in the order of their buckets, and where each bucket starts and the last ends.
type Hand = (Batch, Vec<usize>);

/// The result of `work` for each of `count` buckets, whose rows keep their order. An error is that of the step at `site`.
pub fn map(
    site: &'static Site,
    fields: &[Field],
    batches: Vec<Batch>,
    count: usize,
    dealer: Dealer<'_>,
    work: Work<'_>,
) -> Result<Vec<Batch>, Error> {
    if count == 1 {
        let rows = concat(site, fields, &batches)?;
        drop(batches);
        return Ok(vec![work(0, rows)?]);
    }
    let rows = row_count(&batches);
    let deal = |batches: Vec<Batch>| -> Result<Hand, Error> {
        let batch = concat(site, fields, &batches)?;
        let Members { rows, bounds } = Members::new(&dealer(&batch), count);
        Ok((if rows.len() == batch.rows && rows.is_sorted() { batch } else { batch.take(&rows.into()) }, bounds))
    };
    let hands = threads::map_for(rows, in_hands(batches, count * RUN_ROWS), &deal);
    let hands = hands.into_iter().collect::<Result<Vec<_>, _>>()?;
    let gather = |bucket: usize| {
        let runs = hands.iter().map(|(batch, bounds)| (batch, bounds[bucket]..bounds[bucket + 1]));
        let slice = |(batch, run): (&Batch, Range<usize>)| (!run.is_empty()).then(|| batch.slice(run.start, run.len()));
        work(bucket, concat(site, fields, &runs.filter_map(slice).collect::<Vec<_>>())?)
    };
    threads::map_for(rows, (0..count).collect(), &gather).into_iter().collect()
}

/// The same rows, `size` at a time.
fn in_hands(batches: Vec<Batch>, size: usize) -> Vec<Vec<Batch>> {
    let (mut hands, mut room) = (Vec::new(), 0);
    for batch in batches {
        let mut start = 0;
        while start < batch.rows {
            if room == 0 {
                hands.push(Vec::new());
                room = size;
            }
            let rows = room.min(batch.rows - start);
            hands.last_mut().expect("a hand was begun").push(batch.slice(start, rows));
            (start, room) = (start + rows, room - rows);
        }
    }
    hands
}
