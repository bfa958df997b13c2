//! Turns columns into rows.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringViewArray};

use super::arrays::positions;
use super::flow::{Output, Stage};
use crate::columns::{Batch, Name, gather, take};
use crate::plan::Plan;

pub fn stage<'a>(plan: &'a Plan, columns: &'a [Name]) -> Stage<'a> {
    let listed = positions(&plan.inputs[0], columns);
    let others: Vec<_> = (0..plan.inputs[0].fields.len()).filter(|position| !listed.contains(position)).collect();
    let labels: ArrayRef = Arc::new(StringViewArray::from_iter_values(columns));
    Box::new(move |batch: Batch| {
        let count = batch.rows * listed.len();
        let (mut rows, mut names, mut cells) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        for row in 0..batch.rows {
            for column in 0..listed.len() {
                rows.push(row as u32);
                names.push(column as u32);
                cells.push((column * batch.rows + row) as u32);
            }
        }
        let mut result = batch.project(&others).take(&rows.into());
        result.columns.push(take(&labels, &names.into()));
        let values: Vec<_> = listed.iter().map(|&position| batch.columns[position].as_ref()).collect();
        result.columns.push(take(&gather::concat(&values), &cells.into()));
        Ok(Output::One(result))
    })
}
