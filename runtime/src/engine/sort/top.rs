//! Drops, before a sort, rows that the `limit` after it cannot keep.

use std::sync::Mutex;

use arrow_buffer::BooleanBuffer;

use super::leading::Leading;
use super::sorter::Sorter;
use crate::columns::Batch;
use crate::engine::arrays::{concat, positions};
use crate::engine::flow::{Flow, Output, State, check_size};
use crate::engine::graph::Wanted;
use crate::engine::keys::KeyTable;
use crate::engine::tuned;
use crate::plan::{Error, Plan, SortKey};

/// A smaller batch is quicker to sort than to sift.
const LEAST_SIFTED: usize = tuned(64, 2);
/// A limit for each key is worth sifting for up to this many rows.
const MOST_PER_KEY: usize = 16;

/// The rows of `input` that may be `wanted`, in their order.
pub fn contenders<'a>(
    plan: &'a Plan,
    keys: &'a [SortKey],
    wanted: Wanted<'a>,
    input: Flow<'a>,
) -> Result<Vec<Batch>, Error> {
    let Some(first) = keys.first() else { return input.collect() };
    let (leading, rows) = (Leading::new(plan, first), wanted.rows.max(1));
    if !wanted.per.is_empty() {
        if rows > MOST_PER_KEY {
            return input.collect();
        }
        let (per, leading) = (&positions(plan, wanted.per), &leading);
        let start = || {
            let table = KeyTable::grouping(&plan.fields, per);
            Podiums { plan, leading, per, places: rows, table, words: Vec::new(), kept: Vec::new() }
        };
        return Ok(input.drain(&start)?.kept);
    }
    let bar = Mutex::new(Bar { wanted: rows, words: Vec::new(), last: u64::MAX });
    let input = input.then(Box::new(move |batch| Ok(Output::One(sifted(&leading, &bar, batch)))));
    if input.feed().is_none() {
        return input.collect();
    }
    Ok(input.drain(&|| Leaders { plan, keys, wanted: rows, batches: Vec::new(), rows: 0 })?.batches)
}

/// What every thread knows of the least words so far.
struct Bar {
    wanted: usize,
    words: Vec<u64>,
    /// There are `wanted` rows whose words are no greater, unless it is the greatest word.
    last: u64,
}

impl Bar {
    fn lower(&mut self, words: &[u64]) -> u64 {
        self.words.extend(words);
        if self.words.len() / 2 >= self.wanted {
            self.last = *self.words.select_nth_unstable(self.wanted - 1).1;
            self.words.truncate(self.wanted);
        }
        self.last
    }
}

/// The rows of `batch` that may be among the first.
fn sifted(leading: &Leading<'_>, bar: &Mutex<Bar>, batch: Batch) -> Batch {
    if batch.rows < LEAST_SIFTED {
        return batch;
    }
    let bar = || bar.lock().expect("nothing panics while it holds the bar");
    let (words, last) = (leading.words(&batch.columns[leading.position]), bar().last);
    let better: Vec<_> = words.iter().copied().filter(|&word| word <= last).collect();
    if better.is_empty() {
        return batch.slice(0, 0);
    }
    let last = bar().lower(&better);
    batch.filter(&BooleanBuffer::collect_bool(batch.rows, |row| words[row] <= last).into())
}

/// The rows that were among the best of their key when they came.
struct Podiums<'a> {
    plan: &'a Plan,
    leading: &'a Leading<'a>,
    per: &'a [usize],
    places: usize,
    table: KeyTable<'a>,
    /// The least words so far of each key, from the largest down.
    words: Vec<u64>,
    kept: Vec<Batch>,
}

impl State for Podiums<'_> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        if batch.rows < LEAST_SIFTED {
            return self.kept.merge(vec![batch]);
        }
        check_size(self.plan, self.table.len() + batch.rows)?;
        let (groups, places) = (self.table.insert(&batch, self.per), self.places);
        self.words.resize(self.table.len() * places, u64::MAX);
        let words = self.leading.words(&batch.columns[self.leading.position]);
        let keep =
            BooleanBuffer::collect_bool(batch.rows, |row| words[row] <= self.words[groups[row] as usize * places]);
        for row in keep.set_indices() {
            let podium = &mut self.words[groups[row] as usize * places..][..places];
            podium[0] = podium[0].min(words[row]);
            for place in 1..places {
                let (a, b) = (podium[place - 1], podium[place]);
                (podium[place - 1], podium[place]) = (a.max(b), a.min(b));
            }
        }
        self.kept.push(batch.filter(&keep.into()).compacted());
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        self.kept.merge(later.kept)
    }
}

/// The rows so far that may be among the first `wanted`, for an input that need not fit in memory.
struct Leaders<'a> {
    plan: &'a Plan,
    keys: &'a [SortKey],
    wanted: usize,
    batches: Vec<Batch>,
    rows: usize,
}

impl State for Leaders<'_> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        self.rows += batch.rows;
        check_size(self.plan, self.rows)?;
        self.batches.push(batch.compacted());
        // Sorting only when the rows have doubled keeps the total work in proportion to the input.
        if self.rows / 2 > self.wanted.max(512) {
            let table = concat(self.plan.site, &self.plan.fields, &self.batches)?;
            let mut order = Sorter::new(self.plan, self.keys, &table).order(table.rows, false);
            order.truncate(self.wanted);
            (self.batches, self.rows) = (vec![table.take(&order.into()).compacted()], self.wanted);
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        later.batches.into_iter().try_for_each(|batch| self.push(batch))
    }
}
