//! Cells as words or bytes that are equal for equal keys, and that sort as the cells do. A null has any value.

use arrow_array::{ArrayRef, BinaryViewArray, StringViewArray};
use arrow_buffer::ToByteSlice;
use arrow_row::Rows;

use crate::columns::keys::KeyEncoder;
use crate::columns::{Reader, Values};

const SIGN: u64 = 1 << 63;

#[inline]
pub fn float_rank(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u64::MAX } else { bits ^ (((bits as i64) >> 63) as u64 | SIGN) }
}

pub fn float_of_rank(rank: u64) -> f64 {
    f64::from_bits(if rank & SIGN == 0 { !rank } else { rank ^ SIGN })
}

/// Writes a word for each cell of a column of at most 64 bits to `words[first]`, `words[first + stride]`, and so on.
/// The word of a signed integer has the bits `sign` flipped.
pub(super) fn write_words(column: &Reader<'_>, sign: u64, words: &mut [u64], first: usize, stride: usize) {
    macro_rules! write {
        ($values:ident, |$row:ident| $word:expr) => {{
            let (mut $row, rows) = (0, $values.len());
            // Apart, so that the commonest case is vectorised.
            while stride == 1 && $row < rows && $row < words.len() {
                words[$row] = $word;
                $row += 1;
            }
            while $row < rows {
                words[first + $row * stride] = $word;
                $row += 1;
            }
        }};
    }
    match column.values {
        Values::Bool(values) => write!(values, |row| values.value(row) as u64),
        Values::I8(values) => write!(values, |row| values[row] as u64 ^ sign),
        Values::I16(values) => write!(values, |row| values[row] as u64 ^ sign),
        Values::I32(values) => write!(values, |row| values[row] as u64 ^ sign),
        Values::I64(values) => write!(values, |row| values[row] as u64 ^ sign),
        Values::U8(values) => write!(values, |row| values[row] as u64),
        Values::U16(values) => write!(values, |row| values[row] as u64),
        Values::U32(values) => write!(values, |row| values[row] as u64),
        Values::U64(values) => write!(values, |row| values[row]),
        Values::F32(values) => write!(values, |row| float_rank(values[row].into())),
        Values::F64(values) => write!(values, |row| float_rank(values[row])),
        _ => column.mismatch(),
    }
}

/// A word for each of the `rows` cells of a column of at most 64 bits.
pub fn ranks(column: &Reader<'_>, rows: usize) -> Vec<u64> {
    let mut words = vec![0; rows];
    write_words(column, SIGN, &mut words, 0, 1);
    words
}

/// The cells of a column whose values have no fixed size.
pub enum ByteCells<'a> {
    Text(&'a StringViewArray),
    Bytes(&'a BinaryViewArray),
    Nested(Rows),
    /// Lists of integers that are `item_bytes` wide, as they lie in memory. These do not sort as the lists do.
    Integers {
        offsets: &'a [i32],
        items: &'a [u8],
        item_bytes: usize,
    },
}

impl<'a> ByteCells<'a> {
    /// `column` reads `array`. There are none for a column of a fixed size.
    pub fn new(column: &Reader<'a>, array: &ArrayRef) -> Option<Self> {
        match column.values {
            Values::Text(values) => Some(Self::Text(values)),
            Values::Bytes(values) => Some(Self::Bytes(values)),
            Values::List { .. } | Values::Struct(_) => Some(Self::nested(array, false)),
            _ => None,
        }
    }

    /// Like `new`, for cells that only need to be told apart.
    pub(super) fn unordered(column: &Reader<'a>, array: &ArrayRef) -> Option<Self> {
        let Values::List { offsets, items } = &column.values else { return Self::new(column, array) };
        let (items, item_bytes) = match items.values {
            Values::I64(values) if !items.ty.nullable => (values.to_byte_slice(), size_of::<i64>()),
            Values::I32(values) if !items.ty.nullable => (values.to_byte_slice(), size_of::<i32>()),
            _ => return Self::new(column, array),
        };
        Some(Self::Integers { offsets, items, item_bytes })
    }

    /// Descending is not the mere reverse of ascending, since nulls inside a cell come last in both.
    pub fn nested(array: &ArrayRef, descending: bool) -> Self {
        let encoder = KeyEncoder::new([(array.data_type().clone(), descending)]);
        Self::Nested(encoder.encode(std::slice::from_ref(array)))
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        match self {
            Self::Text(values) => values.value(row).as_bytes(),
            Self::Bytes(values) => values.value(row),
            Self::Nested(rows) => rows.row(row).data(),
            Self::Integers { offsets, items, item_bytes } => {
                &items[offsets[row] as usize * item_bytes..offsets[row + 1] as usize * item_bytes]
            }
        }
    }

    /// Arrow's view of each cell: its length in the low 32 bits and, up to 12 bytes, the whole of it in the rest.
    pub(super) fn views(&self) -> Option<&'a [u128]> {
        match self {
            Self::Text(values) => Some(values.views()),
            Self::Bytes(values) => Some(values.views()),
            Self::Nested(_) | Self::Integers { .. } => None,
        }
    }
}
