//! Which columns a later step still reads. The others are shed, so that no filter, join or sort copies them.

use std::slice::from_ref;
use std::sync::Arc;

use arrow_array::{ArrayRef, NullArray};

use super::aggregate;
use super::graph::Task;
use crate::columns::{Batch, Field, Name, position};
use crate::plan::{Aggregate, Error, OnError, Plan, Step, Window};

/// For each column of a node's result, whether anything reads it. When it is empty, all are read.
#[derive(Clone, Copy)]
pub struct Live<'a>(pub &'a [bool]);

impl Live<'_> {
    pub fn has(self, column: usize) -> bool {
        self.0.is_empty() || self.0[column]
    }

    /// Puts an array with no data in the place of each column that is not read.
    pub fn shed(self, batch: &mut Batch) {
        if self.0.is_empty() {
            return;
        }
        for (column, &live) in batch.columns.iter_mut().zip(self.0) {
            if !live && !is_shed(column) {
                *column = placeholder(batch.rows);
            }
        }
    }
}

pub fn placeholder(rows: usize) -> ArrayRef {
    Arc::new(NullArray::new(rows))
}

pub fn is_shed(column: &ArrayRef) -> bool {
    column.data_type().is_null()
}

/// `error`, showing the columns of the row that have not been shed.
#[cold]
pub fn at_row(error: Error, fields: &[Field], batch: &Batch, row: Option<usize>) -> Error {
    let Some(row) = row else { return error };
    let kept: Vec<_> = (0..fields.len()).filter(|&column| !is_shed(&batch.columns[column])).collect();
    let fields: Vec<_> = kept.iter().map(|&column| fields[column].clone()).collect();
    error.with_row(&fields, &batch.project(&kept), row)
}

/// The live columns of each task.
pub fn columns(tasks: &[Task<'_>]) -> Vec<Vec<bool>> {
    let mut live = Vec::with_capacity(tasks.len());
    for task in tasks {
        live.push(vec![task.readers == 0; task.plan.fields.len()]);
    }
    for index in (0..tasks.len()).rev() {
        let task = &tasks[index];
        let read = if task.rows.is_none() { reads(task.plan, &live[index]) } else { Vec::new() };
        for side in 0..task.inputs.len() {
            for name in &read {
                if let Some(column) = position(&task.plan.inputs[side].fields, name) {
                    live[task.inputs[side]][column] = true;
                }
            }
        }
    }
    live
}

/// The live columns of each input of `plan`, if nothing else reads them.
#[cfg(feature = "files")]
pub fn inputs_read(plan: &Plan, live: &[bool]) -> Vec<Vec<bool>> {
    let read: hashbrown::HashSet<_> = reads(plan, live).into_iter().collect();
    plan.inputs.iter().map(|input| input.fields.iter().map(|field| read.contains(&field.name)).collect()).collect()
}

/// The input columns that a step reads or passes on. Whatever can fail is computed even if nothing reads it.
fn reads(plan: &Plan, live: &[bool]) -> Vec<Name> {
    let mut read = Vec::new();
    for (column, field) in plan.fields.iter().enumerate() {
        if live[column] && passes_on(&plan.step, &field.name) {
            read.push(field.name.clone());
        }
    }
    let mut add = |names: &[Name]| read.extend_from_slice(names);
    match &plan.step {
        Step::Input { .. } | Step::Read { .. } | Step::Union | Step::Reverse | Step::Rotate(_) | Step::Refuse(_) => {}
        Step::Project(columns) => {
            for (column, (from, to)) in columns.iter().enumerate() {
                if live[column] || plan.inputs[0].field(from).ty != to.ty {
                    add(from_ref(from));
                }
            }
        }
        Step::Map { functions, .. } => functions.iter().for_each(|function| add(&function.inputs)),
        Step::FlatMap(function) | Step::Filter(function) => add(&function.inputs),
        Step::Extern(step) => step.reads().for_each(|name| add(from_ref(name))),
        Step::Timed(step) => step.reads().into_iter().for_each(|name| add(from_ref(name))),
        Step::Sort(keys) => keys.iter().for_each(|key| add(from_ref(&key.column))),
        Step::Limit { keys: columns, .. } | Step::Unpivot { columns, .. } => add(columns),
        Step::Aggregate { keys, aggregates } => {
            add(keys);
            aggregates.iter().for_each(|aggregate| add(&aggregated(aggregate)));
        }
        Step::Pivot(pivot) => {
            add(&pivot.keys);
            add(from_ref(&pivot.column));
            add(&aggregated(&pivot.aggregate));
        }
        Step::Over { keys, columns } => {
            add(keys);
            for window in columns {
                match window {
                    Window::Number(_) => {}
                    Window::Shift { column, .. } => add(from_ref(column)),
                    Window::Scan(function) => add(&function.inputs),
                    Window::Aggregate(aggregate) => add(&aggregated(aggregate)),
                }
            }
        }
        Step::Join(join) => {
            join.keys.iter().for_each(|(left, right)| add(&[left.clone(), right.clone()]));
            add(join.condition.as_ref().map_or(&[], |condition| &condition.inputs));
        }
    }
    read
}

/// Whether the column `name` of the result of `step` may be the input's column of that name.
fn passes_on(step: &Step, name: &Name) -> bool {
    match step {
        Step::Read { .. } | Step::Project(_) | Step::Extern(_) | Step::Aggregate { .. } | Step::Pivot(_) => false,
        Step::Map { functions, on_error } => {
            *on_error == OnError::Collect || functions.iter().all(|made| position(&made.outputs, name).is_none())
        }
        _ => true,
    }
}

fn aggregated(aggregate: &Aggregate) -> Vec<Name> {
    [aggregate::inputs(&aggregate.reducer), aggregate.condition.as_slice()].concat()
}
