//! The nodes that a run computes, in an order in which it can.

use super::Binding;
use super::arrays::row_count;
use super::keys::{NONE, WordTable};
use crate::columns::{Batch, Name};
use crate::plan::{Plan, Step};

pub struct Task<'a> {
    pub plan: &'a Plan,
    /// The result of an input or a bound node, which reads no other task.
    pub rows: Option<&'a [Batch]>,
    /// The tasks of the node's inputs.
    pub inputs: Vec<usize>,
    /// How many times later tasks read this one.
    pub readers: usize,
    /// They read no other rows of it.
    pub wanted: Option<Wanted<'a>>,
}

/// The first `rows` rows for each key in the columns `per`.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub per: &'a [Name],
    pub rows: usize,
}

/// Each node that `plan` needs, once and after its inputs; and how many rows the sources hold, which is
/// `usize::MAX` if one is yet to be read.
pub fn tasks<'a>(plan: &'a Plan, bindings: &'a [Binding]) -> (Vec<Task<'a>>, usize) {
    let mut tasks: Vec<Task<'a>> = Vec::with_capacity(8);
    let mut source_rows = 0_usize;
    // Two paths can only meet below a node with two inputs, so a plain chain needs no table of what was seen.
    let mut seen: Option<WordTable> = None;
    // The nodes on the way down, each with how many of its inputs are done.
    let mut path = Vec::with_capacity(8);
    path.push((task(plan, bindings), 0));
    while let Some((current, done)) = path.last_mut() {
        let inputs: &'a [Plan] = if current.rows.is_some() { &[] } else { &current.plan.inputs };
        let index = if *done < inputs.len() {
            if inputs.len() > 1 && seen.is_none() {
                seen = Some(WordTable::new(1, 8));
            }
            let next = &inputs[*done];
            let known = seen.as_ref().map_or(NONE, |table| table.find(&[next.id() as u64]));
            if known == NONE {
                path.push((task(next, bindings), 0));
                continue;
            }
            known as usize
        } else {
            if let Some(table) = &mut seen {
                table.insert(&[current.plan.id() as u64]);
            }
            if let Some(batches) = current.rows {
                source_rows = source_rows.saturating_add(row_count(batches));
            } else if let Step::Read { .. } = current.plan.step {
                source_rows = usize::MAX;
            }
            tasks.push(path.pop().expect("the path has a last node").0);
            tasks.len() - 1
        };
        if let Some((reader, done)) = path.last_mut() {
            let read = &mut tasks[index];
            read.wanted = match &reader.plan.step {
                Step::Limit { keys, rows } if read.readers == 0 => Some(Wanted { per: keys, rows: *rows }),
                _ => None,
            };
            read.readers += 1;
            reader.inputs.push(index);
            *done += 1;
        }
    }
    (tasks, source_rows)
}

fn task<'a>(plan: &'a Plan, bindings: &'a [Binding]) -> Task<'a> {
    let mut rows = match &plan.step {
        Step::Input { batches, .. } => Some(&**batches),
        _ => None,
    };
    for (id, batches) in bindings {
        if *id == plan.id() {
            rows = Some(batches);
            break;
        }
    }
    Task { plan, rows, inputs: Vec::new(), readers: 0, wanted: None }
}
