//! A row's position: bytes that sort as the embedded engine orders the rows. None is the start of another.
//!
//! A step that changes the order only rewrites them. Rows are moved when a step, or the result, needs them in order.

use std::sync::Arc;

use arrow_array::builder::BinaryViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BinaryViewArray};

use crate::columns::{Batch, Field, Kind, Type};
use crate::plan::{Plan, Step};

pub const NAME: &str = "#position";
/// Those of the second input, where a step has both.
const OTHER_NAME: &str = "#partner";

pub fn of(batch: &Batch) -> &BinaryViewArray {
    batch.columns[0].as_binary_view()
}

/// A column with the bytes that `write` gives for each row.
pub fn made(rows: usize, mut write: impl FnMut(usize, &mut Vec<u8>)) -> ArrayRef {
    let (mut column, mut bytes) = (BinaryViewBuilder::with_capacity(rows), Vec::new());
    for row in 0..rows {
        bytes.clear();
        write(row, &mut bytes);
        column.append_value(&bytes);
    }
    Arc::new(column.finish())
}

/// `write` gets each row and its old position.
pub fn rewritten(mut batch: Batch, mut write: impl FnMut(usize, &[u8], &mut Vec<u8>)) -> Batch {
    let old = of(&batch);
    batch.columns[0] = made(batch.rows, |row, new| write(row, old.value(row), new));
    batch
}

/// Gives positions to rows that have none, from `next` on.
pub fn counted(mut batch: Batch, next: &mut u64) -> Batch {
    batch.columns.insert(0, made(batch.rows, |row, new| new.extend((*next + row as u64).to_be_bytes())));
    *next += batch.rows as u64;
    batch
}

pub fn without(mut batch: Batch) -> Batch {
    batch.columns.remove(0);
    batch
}

/// The step of `node`, on inputs that have no rows and a position first.
pub fn step_with(node: &Plan) -> Plan {
    let field = |name| Field::new(name, Type::required(Kind::Bytes));
    let input = |(input, name): (&Plan, _)| {
        let fields = [field(name)].into_iter().chain(input.fields.iter().cloned()).collect();
        Plan::new(Step::Input { fields, batches: Arc::new([]) }, Vec::new(), input.site)
    };
    let mut step = node.step.clone();
    if let Step::Project(columns) = &mut step {
        columns.insert(0, (NAME.into(), field(NAME)));
    }
    Plan::new(step, node.inputs.iter().zip([NAME, OTHER_NAME]).map(input).collect(), node.site)
}
