//! Builds one array, cell by cell.

use std::fmt;
use std::sync::Arc;

use arrow_array::types::{BinaryViewType, Decimal128Type, StringViewType};
use arrow_array::{
    ArrayRef, BooleanArray, Float32Array, Float64Array, Int8Array, Int16Array, Int32Array, Int64Array, ListArray,
    PrimitiveArray, StructArray, UInt8Array, UInt16Array, UInt32Array, UInt64Array,
};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer, OffsetBuffer};

use super::cells::Cells;
use super::{Kind, Type, scaled};

/// Why a value cannot go into its column.
#[derive(Debug)]
pub struct Unfit(pub String);

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What happens to a decimal or a time that has more places than its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// It is refused. For values that were written or read.
    Exact,
    /// For values that were computed.
    HalfEven,
}

/// A growing column of any type. [`Store`](super::Store) puts values into it.
pub struct Builder {
    ty: Type,
    rounding: Rounding,
    /// Those of `ty`, at hand for a closure's loop.
    places: u8,
    /// The least size that is too large for a column of decimals.
    too_large: u128,
    /// Positions, so that a cell which is not null costs nothing here.
    nulls: Vec<usize>,
    pub(super) values: Buffer,
}

pub(super) enum Buffer {
    Bool(Vec<bool>),
    I8(Vec<i8>),
    I16(Vec<i16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    I128(Vec<i128>),
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    /// Only a `str` is ever pushed.
    Text(Cells),
    Bytes(Cells),
    List {
        offsets: Vec<i32>,
        items: Box<Builder>,
    },
    Struct(Vec<Builder>),
}

/// Evaluates `$plain` with `$values` bound to the vector of any buffer that has no children.
macro_rules! match_buffer {
    ($buffer:expr, $values:ident => $plain:expr, $($other:tt)*) => {
        match $buffer {
            Buffer::Bool($values) => $plain,
            Buffer::I8($values) => $plain,
            Buffer::I16($values) => $plain,
            Buffer::I32($values) => $plain,
            Buffer::I64($values) => $plain,
            Buffer::I128($values) => $plain,
            Buffer::U8($values) => $plain,
            Buffer::U16($values) => $plain,
            Buffer::U32($values) => $plain,
            Buffer::U64($values) => $plain,
            Buffer::F32($values) => $plain,
            Buffer::F64($values) => $plain,
            Buffer::Text(Cells { views: $values, .. }) | Buffer::Bytes(Cells { views: $values, .. }) => $plain,
            $($other)*
        }
    };
}

/// The array of `values`, in their type's default encoding.
#[cfg(test)]
pub fn array_of<V: super::Store>(values: impl IntoIterator<Item = V>) -> Result<ArrayRef, Unfit> {
    use super::Value;
    let values = values.into_iter();
    let mut builder = Builder::new(&V::Column::column_type(), values.size_hint().0, Rounding::Exact);
    for value in values {
        value.store(&mut builder)?;
    }
    Ok(builder.finish())
}

#[inline]
pub fn byte_of(flags: &[bool; 8]) -> u8 {
    const GATHER_LOW_BITS: u64 = 0x0102_0408_1020_4080;
    // SAFETY: a `bool` is a byte, and any eight bytes are a number.
    let word = unsafe { std::mem::transmute::<[bool; 8], u64>(*flags) };
    (word.to_le().wrapping_mul(GATHER_LOW_BITS) >> 56) as u8
}

/// `flags`, eight to a byte.
pub fn bits(flags: &[bool]) -> BooleanBuffer {
    let (eights, rest) = flags.as_chunks::<8>();
    let mut bytes = vec![0_u8; eights.len() + 1];
    let mut index = 0;
    while index < eights.len() {
        bytes[index] = byte_of(&eights[index]);
        index += 1;
    }
    let mut bit = 0;
    while bit < rest.len() {
        bytes[index] |= (rest[bit] as u8) << bit;
        bit += 1;
    }
    BooleanBuffer::new(arrow_buffer::Buffer::from_vec(bytes), 0, flags.len())
}

impl Builder {
    pub fn new(ty: &Type, capacity: usize, rounding: Rounding) -> Self {
        let values = match &ty.kind {
            Kind::Bool => Buffer::Bool(Vec::with_capacity(capacity)),
            Kind::I8 => Buffer::I8(Vec::with_capacity(capacity)),
            Kind::I16 => Buffer::I16(Vec::with_capacity(capacity)),
            Kind::I32 | Kind::Date => Buffer::I32(Vec::with_capacity(capacity)),
            Kind::I64 | Kind::Timestamp(_) | Kind::NaiveDateTime(_) | Kind::TimeDelta(_) => {
                Buffer::I64(Vec::with_capacity(capacity))
            }
            Kind::Decimal { .. } => Buffer::I128(Vec::with_capacity(capacity)),
            Kind::U8 => Buffer::U8(Vec::with_capacity(capacity)),
            Kind::U16 => Buffer::U16(Vec::with_capacity(capacity)),
            Kind::U32 | Kind::Enum(_) => Buffer::U32(Vec::with_capacity(capacity)),
            Kind::U64 => Buffer::U64(Vec::with_capacity(capacity)),
            Kind::F32 => Buffer::F32(Vec::with_capacity(capacity)),
            Kind::F64 => Buffer::F64(Vec::with_capacity(capacity)),
            Kind::String => Buffer::Text(Cells::new(capacity)),
            Kind::Bytes => Buffer::Bytes(Cells::new(capacity)),
            Kind::List(item) | Kind::Map(item) => {
                let mut offsets = Vec::with_capacity(capacity + 1);
                offsets.push(0);
                Buffer::List { offsets, items: Box::new(Self::new(item, capacity, rounding)) }
            }
            Kind::Struct(inner) => {
                Buffer::Struct(inner.fields.iter().map(|field| Self::new(&field.ty, capacity, rounding)).collect())
            }
        };
        let digits = if let Kind::Decimal { precision, .. } = ty.kind { precision } else { 0 };
        let too_large = scaled::power_of_ten(digits).unsigned_abs();
        Self { ty: ty.clone(), rounding, places: ty.kind.places(), too_large, nulls: Vec::new(), values }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub fn rows(&self) -> usize {
        match_buffer! { &self.values, values => values.len(),
            Buffer::List { offsets, .. } => offsets.len() - 1,
            Buffer::Struct(fields) => fields[0].rows(),
        }
    }

    /// Lets a column of text keep views of `text`, in place of copies of its parts.
    pub fn borrow_from(&mut self, text: &ArrayRef) {
        if let Buffer::Text(cells) = &mut self.values {
            cells.source = Some(text.clone());
        }
    }

    /// Adds a time in microseconds, if that is the column's unit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push_micros(&mut self, micros: i64) -> bool {
        let (Buffer::I64(values), 6) = (&mut self.values, self.places) else { return false };
        values.push(micros);
        true
    }

    /// Adds a decimal, if it needs no rounding and one multiplication makes a number that fits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push_short(&mut self, size: u64, is_negative: bool, places: u8) -> bool {
        let (Buffer::I128(values), zeros @ ..=18) = (&mut self.values, self.places.wrapping_sub(places)) else {
            return false;
        };
        let size = (size as u128).wrapping_mul(scaled::power_of_ten(zeros) as u64 as u128);
        if size >= self.too_large {
            return false;
        }
        values.push(if is_negative { (size as i128).wrapping_neg() } else { size as i128 });
        true
    }

    pub fn push_null(&mut self) {
        self.nulls.push(self.rows());
        match_buffer! { &mut self.values, values => values.push(Default::default()),
            Buffer::List { offsets, .. } => offsets.push(offsets[offsets.len() - 1]),
            Buffer::Struct(fields) => fields.iter_mut().for_each(Self::push_null),
        }
    }

    /// Adds the plainest value: null, zero, nothing, 1970, or the first variant.
    pub fn push_default(&mut self) {
        if self.ty.nullable {
            return self.push_null();
        }
        match_buffer! { &mut self.values, values => values.push(Default::default()),
            Buffer::List { offsets, .. } => offsets.push(offsets[offsets.len() - 1]),
            Buffer::Struct(fields) => fields.iter_mut().for_each(Self::push_default),
        }
    }

    /// Adds a decimal or a time: `digits`, of which `places` are a fraction.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_scaled(&mut self, digits: i128, places: u8) -> Result<(), Unfit> {
        let stored = scaled::fit(digits, places, &self.ty.kind, self.rounding)?;
        match &mut self.values {
            Buffer::I128(values) => values.push(stored),
            Buffer::I64(values) => values.push(stored as i64),
            _ => self.mismatch(),
        }
        Ok(())
    }

    /// Where the next list's items, or the next map's entries, go. [`Self::end_list`] completes the cell.
    #[inline]
    pub fn items(&mut self) -> &mut Self {
        match &mut self.values {
            Buffer::List { items, .. } => items,
            _ => unreachable!("only a list has items"),
        }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub fn end_list(&mut self) -> Result<(), Unfit> {
        let Buffer::List { offsets, items } = &mut self.values else { self.mismatch() };
        let end = i32::try_from(items.rows()).map_err(|_| Unfit("overflow: over 2^31 list items in a batch".into()))?;
        offsets.push(end);
        Ok(())
    }

    /// The fields of a struct. A cell is one value in each.
    #[inline]
    pub fn fields(&mut self) -> &mut [Self] {
        match &mut self.values {
            Buffer::Struct(fields) => fields,
            _ => unreachable!("only a struct has fields"),
        }
    }

    pub fn finish(self) -> ArrayRef {
        let nulls = (!self.nulls.is_empty()).then(|| {
            let mut valid = BooleanBufferBuilder::new(self.rows());
            valid.append_n(self.rows(), true);
            self.nulls.iter().for_each(|&row| valid.set_bit(row, false));
            NullBuffer::new(valid.finish())
        });
        match (self.values, &self.ty.kind) {
            (Buffer::Bool(values), _) => Arc::new(BooleanArray::new(bits(&values), nulls)),
            (Buffer::I8(values), _) => Arc::new(Int8Array::new(values.into(), nulls)),
            (Buffer::I16(values), _) => Arc::new(Int16Array::new(values.into(), nulls)),
            (Buffer::I32(values), _) => Arc::new(Int32Array::new(values.into(), nulls)),
            (Buffer::I64(values), _) => Arc::new(Int64Array::new(values.into(), nulls)),
            (Buffer::I128(values), _) => Arc::new(PrimitiveArray::<Decimal128Type>::new(values.into(), nulls)),
            (Buffer::U8(values), _) => Arc::new(UInt8Array::new(values.into(), nulls)),
            (Buffer::U16(values), _) => Arc::new(UInt16Array::new(values.into(), nulls)),
            (Buffer::U32(values), _) => Arc::new(UInt32Array::new(values.into(), nulls)),
            (Buffer::U64(values), _) => Arc::new(UInt64Array::new(values.into(), nulls)),
            (Buffer::F32(values), _) => Arc::new(Float32Array::new(values.into(), nulls)),
            (Buffer::F64(values), _) => Arc::new(Float64Array::new(values.into(), nulls)),
            // SAFETY: each cell was a `str`.
            (Buffer::Text(cells), _) => unsafe { cells.finish::<StringViewType>(nulls) },
            // SAFETY: bytes may be anything.
            (Buffer::Bytes(cells), _) => unsafe { cells.finish::<BinaryViewType>(nulls) },
            (Buffer::List { offsets, items }, _) => {
                let item = items.ty.item_storage();
                Arc::new(ListArray::new(item, OffsetBuffer::new(offsets.into()), items.finish(), nulls))
            }
            (Buffer::Struct(fields), Kind::Struct(inner)) => {
                Arc::new(StructArray::new(inner.storage(), fields.into_iter().map(Self::finish).collect(), nulls))
            }
            (Buffer::Struct(_), _) => unreachable!("only a struct has fields"),
        }
    }

    #[cold]
    pub(super) fn mismatch(&self) -> ! {
        unreachable!("a column of {} was given another type", self.ty)
    }
}
