//! Keeps the rows that pass a test.

use arrow_array::BooleanArray;

use super::arrays::{call, positions, truths};
use super::flow::{Output, Stage};
use super::live::Live;
use crate::columns::Batch;
use crate::plan::{Function, Plan};

pub fn stage<'a>(plan: &'a Plan, function: &'a Function, live: Live<'a>) -> Stage<'a> {
    let inputs = positions(plan, &function.inputs);
    Box::new(move |mut batch: Batch| {
        let keep = truths(&call(function, &inputs, &plan.fields, &batch)?.columns[0]);
        if keep.count_set_bits() == batch.rows {
            return Ok(Output::One(batch));
        }
        live.shed(&mut batch);
        Ok(Output::One(batch.filter(&BooleanArray::new(keep, None))))
    })
}
