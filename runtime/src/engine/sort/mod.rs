//! A stable sort. A large table is dealt into ranges of its first key, and each range is sorted in the cache.

mod leading;
mod sorter;
mod top;

use std::sync::Arc;

use self::leading::{Splitters, is_in_order};
use self::sorter::Sorter;
use super::arrays::row_count;
use super::buckets::{self, bucket_count};
use super::flow::{Flow, check_size};
use super::graph::Wanted;
use super::{Settings, threads};
use crate::columns::Batch;
use crate::plan::{Error, Plan, SortKey};

/// With `wanted`, other rows may be missing from the result.
pub fn flow<'a>(
    plan: &'a Plan,
    keys: &'a [SortKey],
    wanted: Option<Wanted<'a>>,
    input: Flow<'a>,
    settings: Settings,
) -> Result<Flow<'a>, Error> {
    let mut batches = match wanted {
        Some(wanted) => top::contenders(plan, keys, wanted, input)?,
        None => input.collect()?,
    };
    let rows = row_count(&batches);
    check_size(plan, rows)?;
    if rows == 0 {
        return Ok(Flow::new(Vec::new(), settings));
    }
    let count = bucket_count(rows);
    if count > 1 && is_in_order(plan, keys, &batches, rows) {
        return Ok(Flow::new(batches, settings));
    }
    let splitters = Splitters::new(plan, keys, &batches, count)?;
    let (moved, origins) = distinct_columns(&batches);
    let mut fields = Vec::new();
    if moved.len() < origins.len() {
        batches = batches.iter().map(|batch| batch.project(&moved)).collect();
        fields.extend(moved.iter().map(|&column| plan.fields[column].clone()));
    }
    let sort = |_, bucket: Batch| {
        // Where a few keys have most of the rows, their buckets alone would leave cores idle.
        let is_shared = bucket.rows >= threads::LARGE && bucket.rows > rows / threads::cores();
        let order = Sorter::new(plan, keys, &bucket.project(&origins)).order(bucket.rows, is_shared);
        Ok(if order.is_sorted() { bucket } else { bucket.take(&order.into()) }.project(&origins))
    };
    let dealer = |batch: &Batch| splitters.buckets(&batch.project(&origins));
    let fields = if fields.is_empty() { &plan.fields[..] } else { &fields };
    Ok(Flow::new(buckets::map(plan.site, fields, batches, splitters.count(), &dealer, &sort)?, settings))
}

/// The columns that are no copy of an earlier one, as a hidden key is; and which of those each column is.
fn distinct_columns(batches: &[Batch]) -> (Vec<usize>, Vec<usize>) {
    let width = batches[0].columns.len();
    let (mut distinct, mut origins) = (Vec::with_capacity(width), Vec::with_capacity(width));
    for column in 0..width {
        let is_copy_of = |&other: &usize| batches.iter().all(|it| Arc::ptr_eq(&it.columns[other], &it.columns[column]));
        origins.push(distinct.iter().position(is_copy_of).unwrap_or(distinct.len()));
        if origins[column] == distinct.len() {
            distinct.push(column);
        }
    }
    (distinct, origins)
}
