//! Builds one array, cell by cell.

use std::fmt;
use std::sync::Arc;

use arrow_array::builder::{BinaryViewBuilder, StringViewBuilder};
use arrow_array::types::Decimal128Type;
use arrow_array::{
    ArrayRef, BooleanArray, Float32Array, Float64Array, Int8Array, Int16Array, Int32Array, Int64Array, ListArray,
    PrimitiveArray, StructArray, UInt8Array, UInt16Array, UInt32Array, UInt64Array,
};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer, OffsetBuffer};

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
    Text(Box<StringViewBuilder>),
    Bytes(Box<BinaryViewBuilder>),
    List { offsets: Vec<i32>, items: Box<Builder> },
    Struct(Vec<Builder>),
}

/// Evaluates `$plain` with `$values` bound to the vector of any fixed-width buffer.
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
            Kind::String => Buffer::Text(Box::new(StringViewBuilder::with_capacity(capacity))),
            Kind::Bytes => Buffer::Bytes(Box::new(BinaryViewBuilder::with_capacity(capacity))),
            Kind::List(item) | Kind::Map(item) => {
                Buffer::List { offsets: vec![0], items: Box::new(Self::new(item, capacity, rounding)) }
            }
            Kind::Struct(inner) => {
                Buffer::Struct(inner.fields.iter().map(|field| Self::new(&field.ty, capacity, rounding)).collect())
            }
        };
        Self { ty: ty.clone(), rounding, nulls: Vec::new(), values }
    }

    pub fn rows(&self) -> usize {
        use arrow_array::builder::ArrayBuilder;
        match_buffer! { &self.values, values => values.len(),
            Buffer::Text(values) => values.len(),
            Buffer::Bytes(values) => values.len(),
            Buffer::List { offsets, .. } => offsets.len() - 1,
            Buffer::Struct(fields) => fields[0].rows(),
        }
    }

    pub fn push_null(&mut self) {
        self.nulls.push(self.rows());
        match_buffer! { &mut self.values, values => values.push(Default::default()),
            Buffer::Text(values) => values.append_null(),
            Buffer::Bytes(values) => values.append_null(),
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
            Buffer::Text(values) => values.append_value(""),
            Buffer::Bytes(values) => values.append_value(b""),
            Buffer::List { offsets, .. } => offsets.push(offsets[offsets.len() - 1]),
            Buffer::Struct(fields) => fields.iter_mut().for_each(Self::push_default),
        }
    }

    /// Adds a decimal or a time: `digits`, of which `places` are a fraction.
    #[inline]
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
            (Buffer::Bool(values), _) => {
                Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(values.len(), |row| values[row]), nulls))
            }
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
            (Buffer::Text(mut values), _) => Arc::new(values.finish()),
            (Buffer::Bytes(mut values), _) => Arc::new(values.finish()),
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
