//! Turns columns into rows.

use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, StringViewArray, UInt32Array};

use super::arrays::{concat, positions, repeated};
use super::flow::{Output, Stage};
use crate::columns::{Batch, Name, take};
use crate::plan::Plan;

/// What is the same in the result of every batch of one length.
#[derive(Clone)]
struct Pattern {
    /// The row that each comes from.
    rows: UInt32Array,
    labels: ArrayRef,
    /// Where each value is, once the listed columns are end to end.
    cells: UInt32Array,
}

impl Pattern {
    fn new(length: usize, columns: &[Name]) -> Self {
        let count = length * columns.len();
        let (mut rows, mut labels, mut cells) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        for row in 0..length {
            for column in 0..columns.len() {
                rows.push(row as u32);
                labels.push(column as u32);
                cells.push((column * length + row) as u32);
            }
        }
        let names: ArrayRef = Arc::new(StringViewArray::from_iter_values(columns));
        Self { rows: rows.into(), labels: take(&names, &labels.into()), cells: cells.into() }
    }
}

pub fn stage<'a>(plan: &'a Plan, columns: &'a [Name]) -> Stage<'a> {
    let listed = positions(&plan.inputs[0], columns);
    let first = OnceLock::new();
    Box::new(move |batch: Batch| {
        let Pattern { rows, labels, cells } = match first.get_or_init(|| Pattern::new(batch.rows, columns)) {
            first if first.rows.len() == batch.rows * columns.len() => first.clone(),
            _ => Pattern::new(batch.rows, columns),
        };
        let mut result = Batch { columns: Vec::with_capacity(plan.fields.len()), rows: rows.len() };
        for (position, column) in batch.columns.iter().enumerate() {
            if !listed.contains(&position) {
                result.columns.push(repeated(plan.site, column, &rows)?);
            }
        }
        let values: Vec<_> = listed.iter().map(|&position| batch.project(&[position])).collect();
        result.columns.push(labels);
        result.columns.push(take(&concat(plan.site, &[], &values)?.columns[0], &cells));
        Ok(Output::One(result))
    })
}
