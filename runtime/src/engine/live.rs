//! Which columns a later step still reads. The others are shed, so that no filter, join or sort copies them.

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

fn is_shed(column: &ArrayRef) -> bool {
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
    let mut live: Vec<_> = tasks.iter().map(|task| vec![task.readers == 0; task.plan.fields.len()]).collect();
    for (index, task) in tasks.iter().enumerate().rev().filter(|(_, task)| task.rows.is_none()) {
        let read = reads(task.plan, &live[index]);
        for (input, &feeding) in task.plan.inputs.iter().zip(&task.inputs) {
            for column in read.iter().filter_map(|name| position(&input.fields, name)) {
                live[feeding][column] = true;
            }
        }
    }
    live
}

/// The input columns that a step reads or passes on. Whatever can fail is computed even if nothing reads it.
fn reads<'a>(plan: &'a Plan, live: &[bool]) -> Vec<&'a Name> {
    let passed = plan.fields.iter().zip(live).filter(|(_, live)| **live).map(|(field, _)| &field.name);
    let of_aggregate = |of: &'a Aggregate| aggregate::inputs(&of.reducer).iter().chain(&of.condition);
    match &plan.step {
        Step::Input { .. } | Step::Union | Step::Reverse | Step::Rotate(_) | Step::Refuse(_) => passed.collect(),
        Step::Read { .. } => Vec::new(),
        Step::Project(columns) => {
            let needed = |from: &Name, to: &Field, live: bool| live || plan.inputs[0].field(from).ty != to.ty;
            let columns = columns.iter().zip(live).filter(|((from, to), live)| needed(from, to, **live));
            columns.map(|((from, _), _)| from).collect()
        }
        Step::Map { functions, on_error } => {
            let replaced = |name: &Name| {
                *on_error != OnError::Collect && functions.iter().any(|made| position(&made.outputs, name).is_some())
            };
            passed.filter(|name| !replaced(name)).chain(functions.iter().flat_map(|made| &made.inputs)).collect()
        }
        Step::FlatMap(function) | Step::Filter(function) => passed.chain(&function.inputs).collect(),
        Step::Extern(step) => step.reads().collect(),
        Step::Timed(step) => passed.chain(step.reads()).collect(),
        Step::Sort(keys) => passed.chain(keys.iter().map(|key| &key.column)).collect(),
        Step::Limit { keys: columns, .. } | Step::Unpivot { columns, .. } => passed.chain(columns).collect(),
        Step::Aggregate { keys, aggregates } => keys.iter().chain(aggregates.iter().flat_map(of_aggregate)).collect(),
        Step::Pivot(pivot) => pivot.keys.iter().chain([&pivot.column]).chain(of_aggregate(&pivot.aggregate)).collect(),
        Step::Over { keys, columns } => {
            let of_window = |window: &'a Window| match window {
                Window::Number(_) => Vec::new(),
                Window::Shift { column, .. } => vec![column],
                Window::Scan(function) => function.inputs.iter().collect(),
                Window::Aggregate(aggregate) => of_aggregate(aggregate).collect(),
            };
            passed.chain(keys).chain(columns.iter().flat_map(of_window)).collect()
        }
        Step::Join(join) => {
            let keys = join.keys.iter().flat_map(|(left, right)| [left, right]);
            passed.chain(keys).chain(join.condition.iter().flat_map(|condition| &condition.inputs)).collect()
        }
    }
}
