//! The arithmetic of `median`.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Decimal128Type;
use arrow_array::{Array, ArrayRef, Decimal128Array};
use arrow_buffer::i256;

use super::numbers::{float_column, mean_column};
use super::reduction::Fault;
use crate::columns::{Batch, Kind, Reader};
use crate::engine::arrays::{floats, nulls, wide_integers};
use crate::engine::keys::{float_of_rank, float_rank};

/// The lower and the higher middle cell of each group, as integers or the ranks of floats. `bounds` part the groups.
pub fn middles(column: &Reader<'_>, bounds: &[usize]) -> Batch {
    let (lows, highs) = if column.ty.kind.is_float() {
        middle_cells(floats(column).iter().map(|&value| float_rank(value)).collect(), bounds)
    } else {
        middle_cells(wide_integers(column).into_owned(), bounds)
    };
    let (rows, nulls) = (lows.len(), nulls(lows.len(), |group| bounds[group] < bounds[group + 1]));
    let column = |cells: Vec<i128>| Arc::new(Decimal128Array::new(cells.into(), nulls.clone())) as ArrayRef;
    Batch { columns: vec![column(lows), column(highs)], rows }
}

/// The two are one and the same in an odd number of cells.
fn middle_cells<C: Ord + Copy + Into<i128>>(mut cells: Vec<C>, bounds: &[usize]) -> (Vec<i128>, Vec<i128>) {
    let (mut lows, mut highs) = (vec![0; bounds.len() - 1], vec![0; bounds.len() - 1]);
    for group in (0..lows.len()).filter(|&group| bounds[group] < bounds[group + 1]) {
        let count = bounds[group + 1] - bounds[group];
        let (below, &mut high, _) = cells[bounds[group]..bounds[group + 1]].select_nth_unstable(count / 2);
        let low = if count.is_multiple_of(2) { below.iter().copied().max().unwrap_or(high) } else { high };
        (lows[group], highs[group]) = (low.into(), high.into());
    }
    (lows, highs)
}

/// The medians of values of `kind` that have these [`middles`].
pub fn median_column(kind: &Kind, middles: &Batch) -> Result<ArrayRef, Fault> {
    let [lows, highs] = [0, 1].map(|side| middles.columns[side].as_primitive::<Decimal128Type>());
    if kind.is_float() {
        let midpoint = |row| float_of_rank(lows.value(row) as u64).midpoint(float_of_rank(highs.value(row) as u64));
        return Ok(float_column(kind, middles.rows, &mut |row| lows.is_valid(row).then(|| midpoint(row))));
    }
    let total = |row| i256::from_i128(lows.value(row)) + i256::from_i128(highs.value(row));
    mean_column(kind, middles.rows, &mut |row| if lows.is_valid(row) { (total(row), 2) } else { (i256::ZERO, 0) })
}
