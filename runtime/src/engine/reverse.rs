//! The rows from last to first.

use crate::columns::Batch;

pub fn batches(input: &[Batch]) -> Vec<Batch> {
    input.iter().rev().map(Batch::reversed).collect()
}
