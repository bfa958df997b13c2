//! Adds to each row values from its group.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt32Type};
use arrow_array::{ArrayRef, UInt32Array};
use arrow_buffer::ScalarBuffer;

use super::Settings;
use super::aggregate::{ByGroup, Labelled, Reduction, relabelled};
use super::arrays::{concat, indices, place, positions, repeated};
use super::flow::{Flow, Output, State, check_size};
use super::keys::{Groups, NONE};
use crate::columns::{Batch, Name};
use crate::plan::{Error, Plan, Window};

pub fn flow<'a>(
    plan: &'a Plan,
    keys: &[Name],
    windows: &'a [Window],
    flow: Flow<'_>,
    settings: Settings,
) -> Result<Flow<'a>, Error> {
    let input = &plan.inputs[0];
    let keys = positions(input, keys);
    let reduction = |window: &'a Window| match window {
        Window::Aggregate(aggregate) => Some(Reduction::new(aggregate, input)),
        _ => None,
    };
    let mut table = flow.drain(&|| {
        let reductions = windows.iter().filter_map(reduction).collect();
        Grouped { plan, groups: Groups::new(&input.fields, &keys), batches: Vec::new(), rows: 0, reductions }
    })?;
    if table.rows == 0 {
        return Ok(Flow::new(Vec::new(), settings));
    }
    // Each batch gets a column of indices for each window, and the cells are taken as the batch flows on.
    let mut batches: Vec<_> = table.batches.iter().map(|(batch, _)| batch.clone()).collect();
    let mut sources = Vec::with_capacity(windows.len());
    for window in windows {
        let (cells, rows) = table.source(window)?;
        let mut start = 0;
        for (batch, (_, groups)) in batches.iter_mut().zip(&table.batches) {
            let rows = rows.as_ref().map_or_else(|| groups.clone(), |rows| rows.slice(start, batch.rows));
            batch.columns.push(Arc::new(UInt32Array::new(rows, None)));
            start += batch.rows;
        }
        sources.push((cells, plan.position(&window.field(input).name)));
    }
    Ok(Flow::new(batches, settings).then(Box::new(move |mut batch| {
        for (rows, (cells, position)) in batch.columns.split_off(input.fields.len()).iter().zip(&sources) {
            let rows = rows.as_primitive::<UInt32Type>();
            let column = match cells {
                Some(cells) => repeated(plan.site, cells, &indices(rows.values().to_vec()))?,
                None => Arc::new(rows.unary::<_, Int64Type>(|earlier| i64::from(earlier) + 1)),
            };
            place(&mut batch, *position, column);
        }
        Ok(Output::One(batch))
    })))
}

struct Grouped<'a> {
    plan: &'a Plan,
    groups: Groups<'a>,
    batches: Vec<Labelled>,
    rows: usize,
    /// Of the aggregates that are yet to be emitted.
    reductions: Vec<Reduction<'a>>,
}

impl State for Grouped<'_> {
    fn push(&mut self, batch: Batch) -> Result<(), Error> {
        self.rows += batch.rows;
        check_size(self.plan, self.rows)?;
        let groups = self.groups.assign(&batch);
        for reduction in &mut self.reductions {
            reduction.update(&batch, &groups, self.groups.len());
        }
        self.batches.push((batch, groups.into()));
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), Error> {
        self.rows += later.rows;
        check_size(self.plan, self.rows)?;
        let numbers = self.groups.merge(later.groups);
        for (reduction, later) in self.reductions.iter_mut().zip(later.reductions) {
            reduction.merge(later, &numbers, self.groups.len());
        }
        self.batches.extend(later.batches.into_iter().map(|labelled| relabelled(labelled, &numbers)));
        Ok(())
    }
}

impl Grouped<'_> {
    /// The cells of a window's column, and which of them each row gets. With no cells, they count from 1. With no rows,
    /// each gets its group's.
    fn source(&mut self, window: &Window) -> Result<(Option<ArrayRef>, Option<ScalarBuffer<u32>>), Error> {
        let (site, input, count) = (self.plan.site, &self.plan.inputs[0], self.groups.len());
        Ok(match window {
            Window::Number(_) => (None, Some(self.counted(&mut vec![0; count]).into())),
            Window::Shift { column, by, .. } => {
                let column = [input.position(column)];
                let parts: Vec<_> = self.batches.iter().map(|(batch, _)| batch.project(&column)).collect();
                (concat(site, &[], &parts)?.columns.pop(), Some(self.shifted(*by).into()))
            }
            Window::Scan(function) => {
                let groups = ByGroup { site, fields: &input.fields, batches: &self.batches, count };
                (groups.call(function, input)?.columns.pop(), Some(self.counted(&mut self.starts()).into()))
            }
            Window::Aggregate(_) => {
                let all: Vec<_> = (0..count as u32).collect();
                (Some(self.reductions.remove(0).emit(&all, count, &self.groups)?), None)
            }
        })
    }

    /// Numbers the rows of each group, from its entry in `next` up.
    fn counted(&self, next: &mut [u32]) -> Vec<u32> {
        let mut numbers = Vec::with_capacity(self.rows);
        for (_, groups) in &self.batches {
            numbers.extend(groups.iter().map(|&group| {
                next[group as usize] += 1;
                next[group as usize] - 1
            }));
        }
        numbers
    }

    /// How many rows are in the groups before each.
    fn starts(&self) -> Vec<u32> {
        let (mut starts, mut total) = (vec![0; self.groups.len()], 0);
        for (_, groups) in &self.batches {
            groups.iter().for_each(|&group| starts[group as usize] += 1);
        }
        starts.iter_mut().for_each(|start| total += std::mem::replace(start, total));
        starts
    }

    /// The row that is `by` rows on from each in its group, or [`NONE`].
    fn shifted(&self, by: isize) -> Vec<u32> {
        let (mut neighbours, mut latest, mut row) = (vec![NONE; self.rows], vec![NONE; self.groups.len()], 0);
        for (_, groups) in &self.batches {
            for &group in groups {
                let before = std::mem::replace(&mut latest[group as usize], row);
                match by.signum() {
                    -1 => neighbours[row as usize] = before,
                    0 => neighbours[row as usize] = row,
                    _ if before != NONE => neighbours[before as usize] = row,
                    _ => {}
                }
                row += 1;
            }
        }
        repeatedly(neighbours, by.unsigned_abs())
    }
}

/// Where following `links` this many `times` leads, by doubling.
fn repeatedly(links: Vec<u32>, times: usize) -> Vec<u32> {
    if times <= 1 {
        return links;
    }
    let follow = |rows: &[u32]| rows.iter().map(|&row| links.get(row as usize).copied().unwrap_or(NONE)).collect();
    let even = repeatedly(follow(&links), times / 2);
    if times.is_multiple_of(2) { even } else { follow(&even) }
}
