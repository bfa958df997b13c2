//! The columns of a batch within a piece, and those of them that leave it.

use arrow_schema::DataType;

use crate::columns::{Batch, Field};
use crate::engine::placeholder;

/// The type of each column. One that nothing reads is `Null`.
#[derive(Clone)]
pub struct Layout(pub Vec<DataType>);

impl Layout {
    /// A position, and then `fields`.
    pub fn of(fields: &[Field], live: &[bool]) -> Self {
        let storage = |(field, &live): (&Field, _)| if live { field.ty.kind.storage() } else { DataType::Null };
        Self([DataType::BinaryView].into_iter().chain(fields.iter().zip(live).map(storage)).collect())
    }

    pub fn live(&self) -> Vec<bool> {
        self.0.iter().map(|ty| !ty.is_null()).collect()
    }

    /// Those of a packed batch.
    pub fn types(&self) -> Vec<DataType> {
        self.0.iter().filter(|ty| !ty.is_null()).cloned().collect()
    }

    /// Only the columns that are read.
    pub fn packed(&self, batch: &Batch) -> Batch {
        batch.project(&(0..self.0.len()).filter(|&column| !self.0[column].is_null()).collect::<Vec<_>>())
    }

    /// The reverse, for the columns of `batch` from `first` on.
    pub fn unpacked(&self, batch: &Batch, first: usize) -> Batch {
        let mut packed = batch.columns[first..].iter();
        let column = |ty: &DataType| if ty.is_null() { Some(placeholder(batch.rows)) } else { packed.next().cloned() };
        Batch { columns: self.0.iter().filter_map(column).collect(), rows: batch.rows }
    }
}
