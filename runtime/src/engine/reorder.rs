//! The same rows in another order.

use crate::columns::Batch;

pub fn reversed(input: &[Batch]) -> Vec<Batch> {
    input.iter().rev().map(Batch::reversed).collect()
}

/// The rows from `first` on, then those before it.
pub fn rotated(input: &[Batch], first: usize) -> Vec<Batch> {
    let (mut front, mut back, mut to_skip) = (Vec::new(), Vec::new(), first);
    for batch in input {
        let skipped = to_skip.min(batch.rows);
        to_skip -= skipped;
        back.push(batch.slice(0, skipped));
        front.push(batch.slice(skipped, batch.rows - skipped));
    }
    front.into_iter().chain(back).filter(|batch| batch.rows > 0).collect()
}
