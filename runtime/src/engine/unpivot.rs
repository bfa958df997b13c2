//! Turns columns into rows.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringViewArray, UInt32Array};

use super::arrays::{SAME_TYPE, positions};
use super::flow::{Output, Stage};
use crate::columns::{Batch, Name, take};
use crate::plan::Plan;

pub fn stage<'a>(plan: &'a Plan, columns: &'a [Name]) -> Stage<'a> {
    let listed = positions(&plan.inputs[0], columns);
    let others: Vec<_> = (0..plan.inputs[0].fields.len()).filter(|position| !listed.contains(position)).collect();
    let labels: ArrayRef = Arc::new(StringViewArray::from_iter_values(columns));
    Box::new(move |batch: Batch| {
        let mut cells = Vec::with_capacity(batch.rows * listed.len());
        for row in 0..batch.rows {
            cells.extend((0..listed.len()).map(|column| (column, row)));
        }
        let indices = |part: fn(&(usize, usize)) -> u32| UInt32Array::from(cells.iter().map(part).collect::<Vec<_>>());
        let mut result = batch.project(&others).take(&indices(|cell| cell.1 as u32));
        result.columns.push(take(&labels, &indices(|cell| cell.0 as u32)));
        let values: Vec<_> = listed.iter().map(|&position| batch.columns[position].as_ref()).collect();
        result.columns.push(arrow_select::interleave::interleave(&values, &cells).expect(SAME_TYPE));
        Ok(Output::One(result))
    })
}
