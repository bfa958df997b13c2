//! Packs each key into a fixed number of words, which are equal for equal keys.

use std::borrow::Cow;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;

use super::cells::{ByteCells, write_words};
use crate::columns::{Batch, INLINE_BYTES, Kind, Reader, Type, Values};

/// Gives a number to each cell that is too long for its words.
type Numbering<'n> = &'n mut dyn FnMut(&[&[u8]]) -> Vec<u32>;

pub struct Layout<'a> {
    types: Vec<&'a Type>,
    null_keys: bool,
    pub width: usize,
}

/// How many words a cell has. The first says whether it is null, if it `may_be_null`.
fn word_count(ty: &Type, may_be_null: bool) -> usize {
    let words = match &ty.kind {
        Kind::String | Kind::Bytes | Kind::Decimal { .. } => 2,
        Kind::Struct(inner) => inner.fields.iter().map(|field| word_count(&field.ty, field.ty.nullable)).sum(),
        _ => 1,
    };
    words + may_be_null as usize
}

impl<'a> Layout<'a> {
    pub fn new(types: Vec<&'a Type>, null_keys: bool) -> Self {
        let mut layout = Self { types, null_keys, width: 0 };
        for ty in &layout.types {
            layout.width += word_count(ty, layout.may_be_null(ty));
        }
        layout.width = layout.width.max(1);
        layout
    }

    /// A lone key may be looked for among nulls that its type does not allow.
    fn may_be_null(&self, ty: &Type) -> bool {
        self.null_keys && (ty.nullable || self.types.len() == 1)
    }

    /// The words of each row's key, which is in the columns at `keys`.
    pub fn pack<'b>(&self, batch: &'b Batch, keys: &[usize], number: Numbering<'_>) -> Cow<'b, [u64]> {
        if keys.len() == 1
            && !self.null_keys
            && let Some(words) = already_packed(&batch.columns[keys[0]])
        {
            return Cow::Borrowed(words);
        }
        let mut words = vec![0; batch.rows * self.width];
        let (mut packer, mut key) = (Packer { words: &mut words, width: self.width, next: 0, number }, 0);
        while key < keys.len() {
            packer.add(&batch.columns[keys[key]], self.types[key], self.may_be_null(self.types[key]));
            key += 1;
        }
        Cow::Owned(words)
    }
}

/// The memory of a column whose cells are stored as their words.
fn already_packed(column: &ArrayRef) -> Option<&[u64]> {
    if let Some(integers) = column.as_primitive_opt::<Int64Type>() {
        return Some(integers.values().inner().typed_data());
    }
    let text = column.as_string_view_opt().filter(|_| cfg!(target_endian = "little"))?;
    let has_long = || text.views().iter().fold(false, |any, &view| any | (view as u32 > INLINE_BYTES));
    (text.data_buffers().is_empty() || !has_long()).then(|| text.views().inner().typed_data())
}

struct Packer<'p, 'n> {
    words: &'p mut [u64],
    width: usize,
    /// The first word of a key that is yet to be written.
    next: usize,
    number: Numbering<'n>,
}

impl Packer<'_, '_> {
    fn add(&mut self, array: &ArrayRef, ty: &Type, may_be_null: bool) {
        let (column, start, width) = (Reader::new(array, ty), self.next, self.width);
        let (first, end) = (start + may_be_null as usize, start + word_count(ty, may_be_null));
        if let Kind::Struct(inner) = &ty.kind {
            self.next = first;
            for (array, field) in array.as_struct().columns().iter().zip(&inner.fields) {
                self.add(array, &field.ty, field.ty.nullable);
            }
        } else if let Some(cells) = ByteCells::unordered(&column, array) {
            self.add_bytes(&cells, array.len(), first);
        } else if let Values::I128(values) = column.values {
            for (key, &value) in self.words.chunks_exact_mut(width).zip(values) {
                (key[first], key[first + 1]) = (value as u64, (value >> 64) as u64);
            }
        } else {
            write_words(&column, 0, self.words, first, width);
        }
        if may_be_null && let Some(nulls) = column.nulls {
            for row in (!nulls.inner()).set_indices() {
                self.words[row * width + start] = 1;
                self.words[row * width + first..row * width + end].fill(0);
            }
        }
        self.next = end;
    }

    fn add_bytes(&mut self, cells: &ByteCells<'_>, rows: usize, first: usize) {
        let (words, width) = (&mut *self.words, self.width);
        let (mut long_rows, mut last) = (Vec::new(), first);
        if let Some(views) = cells.views() {
            let mut row = 0;
            while row < views.len() {
                let (view, at) = (views[row], first + row * width);
                (words[at], words[at + 1]) = (view as u64, (view >> 64) as u64);
                if view as u32 > INLINE_BYTES {
                    long_rows.push(row);
                }
                row += 1;
            }
            last += 1;
        } else {
            long_rows.extend(0..rows);
        }
        if !long_rows.is_empty() {
            let long_cells: Vec<_> = long_rows.iter().map(|&row| cells.get(row)).collect();
            for (row, number) in long_rows.into_iter().zip((self.number)(&long_cells)) {
                words[last + row * width] = number.into();
            }
        }
    }
}
