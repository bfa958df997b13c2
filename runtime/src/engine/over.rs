//! Adds to each row values from its group.

use std::cell::LazyCell;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};

use super::aggregate::{Reduction, call_by_group};
use super::arrays::{indices, place, positions};
use super::flow::Flow;
use super::keys::{Groups, Members, NONE};
use crate::columns::{Batch, Name, take};
use crate::plan::{Error, Plan, Window};

pub fn batch(plan: &Plan, keys: &[Name], windows: &[Window], flow: Flow<'_>) -> Result<Batch, Error> {
    let input = &plan.inputs[0];
    let table = flow.whole(input, plan)?;
    if table.rows == 0 {
        return Ok(Batch::empty(&plan.fields));
    }
    let keys = positions(input, keys);
    let mut groups = Groups::new(&input.fields, &keys);
    let mut group_of = Vec::with_capacity(table.rows);
    for start in (0..table.rows).step_by(CACHED_ROWS) {
        group_of.extend(groups.assign(&table.slice(start, CACHED_ROWS.min(table.rows - start))));
    }
    let members = LazyCell::new(|| Members::new(&group_of, groups.len()));
    let mut result = table.clone();
    for window in windows {
        let column = match window {
            Window::Number(_) => numbers(&group_of, groups.len()),
            Window::Shift { column, by, .. } => shifted(&table.columns[input.position(column)], &members, *by),
            Window::Scan(function) => {
                let mut places = vec![0; table.rows];
                members.rows.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
                take(&call_by_group(function, input, &table, &members)?, &places.into())
            }
            Window::Aggregate(aggregate) => {
                let mut reduction = Reduction::new(aggregate, input);
                reduction.update(&table, &group_of, groups.len());
                let all: Vec<_> = (0..groups.len() as u32).collect();
                take(&reduction.emit(&all, groups.len(), &groups)?, &group_of.clone().into())
            }
        };
        place(&mut result, plan.position(&window.field(input).name), column);
    }
    Ok(result)
}

/// The keys of this many rows stay in the cache between being packed and looked up.
const CACHED_ROWS: usize = 8192;

fn numbers(group_of: &[u32], groups: usize) -> ArrayRef {
    let mut counts = vec![0; groups];
    let number = |&group: &u32| {
        counts[group as usize] += 1;
        counts[group as usize]
    };
    Arc::new(Int64Array::from(group_of.iter().map(number).collect::<Vec<i64>>()))
}

fn shifted(column: &ArrayRef, members: &Members, by: isize) -> ArrayRef {
    let mut sources = vec![NONE; column.len()];
    for rows in members.groups() {
        for (&earlier, &later) in rows.iter().zip(rows.iter().skip(by.unsigned_abs())) {
            let (row, source) = if by < 0 { (later, earlier) } else { (earlier, later) };
            sources[row as usize] = source;
        }
    }
    take(column, &indices(sources))
}
