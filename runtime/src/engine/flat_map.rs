//! Makes any number of rows from each row.

use super::arrays::{call, place, positions};
use super::flow::{Output, Stage};
use super::live::{Live, placeholder};
use crate::columns::Batch;
use crate::plan::{Function, Plan};

pub fn stage<'a>(plan: &'a Plan, function: &'a Function, live: Live<'a>) -> Stage<'a> {
    let input = &plan.inputs[0];
    let inputs = positions(input, &function.inputs);
    let outputs: Vec<_> = function.outputs.iter().map(|field| plan.position(&field.name)).collect();
    Box::new(move |mut batch: Batch| {
        let items = call(function, &inputs, &input.fields, &batch)?;
        live.shed(&mut batch);
        for &replaced in outputs.iter().filter(|&&position| position < input.fields.len()) {
            batch.columns[replaced] = placeholder(batch.rows);
        }
        let mut result = batch.take(&items.origins.into());
        for (&position, column) in outputs.iter().zip(items.columns) {
            place(&mut result, position, column);
        }
        Ok(Output::One(result))
    })
}
