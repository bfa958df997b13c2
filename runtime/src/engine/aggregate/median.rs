//! The arithmetic of `median`.

use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_buffer::i256;

use super::numbers::{float_column, mean_column};
use super::reduction::Fault;
use crate::columns::Reader;
use crate::engine::arrays::floats;
use crate::engine::keys::{Members, float_of_rank, float_rank};
use crate::engine::threads;

/// The middle two of each group's cells, which `cell` gives for each row.
fn middles<C: Ord + Copy + Send>(members: &Members, cell: impl Fn(usize) -> C + Sync) -> Vec<Option<(C, C)>> {
    let count = members.bounds.len() - 1;
    let work = |groups: Range<usize>| {
        let mut cells = Vec::new();
        let of_group = |group| {
            cells.clear();
            cells.extend(members.of(group).iter().map(|&row| cell(row as usize)));
            middle_two(&mut cells)
        };
        groups.map(of_group).collect::<Vec<_>>()
    };
    if members.rows.len() < threads::LARGE {
        return work(0..count);
    }
    threads::map(threads::shares(count, 8 * threads::cores()), &work).into_iter().flatten().collect()
}

pub fn medians(column: &Reader<'_>, members: &Members) -> Result<ArrayRef, Fault> {
    let kind = &column.ty.kind;
    if !kind.is_float() {
        let middles = middles(members, |row| column.integer(row));
        let ratio = |(low, high)| (i256::from_i128(low) + i256::from_i128(high), 2);
        return mean_column(kind, middles.len(), &mut |group| middles[group].map_or((i256::ZERO, 0), ratio));
    }
    let values = floats(column);
    let middles = middles(members, |row| float_rank(values[row]));
    let midpoint = |(low, high)| float_of_rank(low).midpoint(float_of_rank(high));
    Ok(float_column(kind, middles.len(), &mut |group| middles[group].map(midpoint)))
}

/// The two middle values, which are one and the same in an odd number of them.
fn middle_two<T: Ord + Copy>(values: &mut [T]) -> Option<(T, T)> {
    let count = values.len();
    let (below, &mut high, _) = (count > 0).then(|| values.select_nth_unstable(count / 2))?;
    Some((if count.is_multiple_of(2) { *below.iter().max()? } else { high }, high))
}
