//! Computes columns, and deals with the rows that a function rejects.

use std::sync::Arc;

use arrow_array::{StringViewArray, UInt32Array};

use super::arrays::place;
use super::flow::{Output, Stage};
use super::live::at_row;
use crate::columns::Batch;
use crate::plan::{Error, Function, OnError, Plan, RowFault};

pub fn stage<'a>(plan: &'a Plan, functions: &'a [Function], on_error: OnError) -> Stage<'a> {
    // The rejected rows have none of the outputs, which later functions still read.
    let computing = match on_error {
        OnError::Collect => {
            let step = crate::plan::Step::Map { functions: functions.to_vec(), on_error: OnError::Skip };
            &plan.inputs[0].then(step, plan.site)
        }
        _ => plan,
    };
    let mut calls = Vec::with_capacity(functions.len());
    for function in functions {
        let mut places = Vec::with_capacity(function.inputs.len() + function.outputs.len());
        for name in &function.inputs {
            places.push(computing.position(name));
        }
        for field in &function.outputs {
            places.push(computing.position(&field.name));
        }
        calls.push((function, places));
    }
    let map = Map { plan, calls, on_error };
    Box::new(move |batch| Ok(Output::One(map.apply(&batch)?)))
}

struct Map<'a> {
    plan: &'a Plan,
    /// Each function, with the positions of its inputs and then of its outputs.
    calls: Vec<(&'a Function, Vec<usize>)>,
    on_error: OnError,
}

impl Map<'_> {
    fn apply(&self, input: &Batch) -> Result<Batch, Error> {
        let mut batch = input.clone();
        // Once a row is rejected: the row of `input` that each row of `batch` is.
        let mut survivors: Option<Vec<u32>> = None;
        let mut rejected = Vec::new();
        for (function, places) in &self.calls {
            let (inputs, outputs) = places.split_at(function.inputs.len());
            let origin = |row: usize| survivors.as_ref().map_or(row, |rows| rows[row] as usize);
            let fail = |fault: RowFault| {
                at_row(Error::fault(function.site, &fault), &self.plan.inputs[0].fields, input, fault.row.map(origin))
            };
            let computed = match function.call(&batch.project(inputs).columns, batch.rows, &[]) {
                Ok(computed) => computed,
                Err(fault) => return Err(fail(fault)),
            };
            if let Some((row, reason)) = computed.rejected.first() {
                if self.on_error == OnError::Fail {
                    return Err(fail(RowFault::new(Some(*row), reason)));
                }
                let mut gone = computed.rejected.iter().map(|(row, _)| *row as u32).peekable();
                let kept: Vec<_> = (0..batch.rows as u32).filter(|row| gone.next_if_eq(row).is_none()).collect();
                rejected.extend(computed.rejected.into_iter().map(|(row, reason)| (origin(row) as u32, reason)));
                survivors = Some(kept.iter().map(|&row| origin(row as usize) as u32).collect());
                batch = batch.take(&kept.into());
            }
            let mut index = 0;
            while index < outputs.len() {
                place(&mut batch, outputs[index], computed.columns[index].clone());
                index += 1;
            }
        }
        Ok(match self.on_error {
            OnError::Collect => self.with_reasons(input, rejected),
            _ => batch,
        })
    }

    fn with_reasons(&self, input: &Batch, mut rejected: Vec<(u32, String)>) -> Batch {
        rejected.sort_unstable_by_key(|(row, _)| *row);
        let mut batch = input.take(&UInt32Array::from_iter_values(rejected.iter().map(|(row, _)| *row)));
        let reasons = StringViewArray::from_iter_values(rejected.iter().map(|(_, reason)| reason));
        place(&mut batch, self.plan.position("reason"), Arc::new(reasons));
        batch
    }
}
