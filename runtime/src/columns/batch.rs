//! Rows in columns.

use arrow_array::{Array, ArrayRef, BooleanArray, UInt32Array, new_empty_array};

use super::{Field, gather, take, views};

/// Some rows of a table. The plan knows the names and types, so a batch does not repeat them.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Each is an array of its type's [`storage`](super::Kind::storage).
    pub columns: Vec<ArrayRef>,
    pub rows: usize,
}

impl Batch {
    pub fn empty(fields: &[Field]) -> Self {
        Self { columns: fields.iter().map(|field| new_empty_array(&field.ty.kind.storage())).collect(), rows: 0 }
    }

    /// `fields` give the columns where there is no batch.
    pub fn concat(fields: &[Field], batches: &[Self]) -> Self {
        match batches {
            [] => Self::empty(fields),
            [only] => only.clone(),
            _ => {
                let column = |index: usize| {
                    let parts: Vec<_> = batches.iter().map(|batch| batch.columns[index].as_ref()).collect();
                    gather::concat(&parts)
                };
                let rows = batches.iter().map(|batch| batch.rows).sum();
                Self { columns: (0..batches[0].columns.len()).map(column).collect(), rows }
            }
        }
    }

    #[must_use]
    pub fn slice(&self, start: usize, rows: usize) -> Self {
        Self { columns: self.columns.iter().map(|column| column.slice(start, rows)).collect(), rows }
    }

    /// The columns at `positions`.
    #[must_use]
    pub fn project(&self, positions: &[usize]) -> Self {
        Self { columns: positions.iter().map(|&position| self.columns[position].clone()).collect(), rows: self.rows }
    }

    /// The rows at `indices`. A null index gives a row of nulls.
    #[must_use]
    pub fn take(&self, indices: &UInt32Array) -> Self {
        Self { columns: self.columns.iter().map(|column| take(column, indices)).collect(), rows: indices.len() }
    }

    #[must_use]
    pub fn filter(&self, keep: &BooleanArray) -> Self {
        let kept = keep.nulls().map_or_else(|| keep.values().clone(), |nulls| keep.values() & nulls.inner());
        let count = kept.count_set_bits();
        if count == self.rows {
            return self.clone();
        }
        let mut rows = Vec::with_capacity(count);
        for row in kept.set_indices_u32() {
            rows.push(row);
        }
        self.take(&rows.into())
    }

    /// The same rows, to be kept for longer than the batch that they were picked from.
    #[must_use]
    pub fn compacted(self) -> Self {
        Self { columns: self.columns.into_iter().map(views::compacted).collect(), rows: self.rows }
    }

    #[must_use]
    pub fn reversed(&self) -> Self {
        self.take(&(0..self.rows as u32).rev().collect::<Vec<_>>().into())
    }
}
