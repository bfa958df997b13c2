//! Reads the cells of one array.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{ArrayRef, BinaryViewArray, StringViewArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::calendar::Calendar;
use super::ready::Ready;
use super::{Kind, Type};

/// An array, downcast once for all of its cells. It is not generic, so it is compiled once and not in each test.
pub struct Reader<'a> {
    pub ty: &'a Type,
    pub nulls: Option<&'a NullBuffer>,
    pub values: Values<'a>,
    pub(super) calendar: Calendar,
    /// Those of `ty`, at hand for a closure's loop.
    pub(super) places: u8,
    /// Whether it is a decimal with no attribute, which a closure gets without the zeros that fill its places.
    pub(super) is_padded: bool,
    /// Only [`Self::for_closure`] fills it.
    pub(super) ready: Ready,
}

/// One variant for each [`storage`](Kind::storage).
pub enum Values<'a> {
    Bool(&'a BooleanBuffer),
    I8(&'a [i8]),
    I16(&'a [i16]),
    I32(&'a [i32]),
    I64(&'a [i64]),
    I128(&'a [i128]),
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
    U64(&'a [u64]),
    F32(&'a [f32]),
    F64(&'a [f64]),
    Text(&'a StringViewArray),
    Bytes(&'a BinaryViewArray),
    List { offsets: &'a [i32], items: Box<Reader<'a>> },
    Struct(Vec<Reader<'a>>),
}

impl<'a> Reader<'a> {
    /// A column of no rows.
    pub const NONE: Self = Self::plain(&Type { kind: Kind::U8, nullable: false }, Values::U8(&[]));

    const fn plain(ty: &'a Type, values: Values<'a>) -> Self {
        Self { ty, nulls: None, values, calendar: Calendar::NONE, places: 0, is_padded: false, ready: Ready::NONE }
    }

    pub fn new(array: &'a ArrayRef, ty: &'a Type) -> Self {
        let array = array.as_ref();
        let values = match &ty.kind {
            Kind::Bool => Values::Bool(array.as_boolean().values()),
            Kind::I8 => Values::I8(array.as_primitive::<Int8Type>().values()),
            Kind::I16 => Values::I16(array.as_primitive::<Int16Type>().values()),
            Kind::I32 | Kind::Date => Values::I32(array.as_primitive::<Int32Type>().values()),
            Kind::I64 | Kind::Timestamp(_) | Kind::NaiveDateTime(_) | Kind::TimeDelta(_) => {
                Values::I64(array.as_primitive::<Int64Type>().values())
            }
            Kind::Decimal { .. } => Values::I128(array.as_primitive::<Decimal128Type>().values()),
            Kind::U8 => Values::U8(array.as_primitive::<UInt8Type>().values()),
            Kind::U16 => Values::U16(array.as_primitive::<UInt16Type>().values()),
            Kind::U32 | Kind::Enum(_) => Values::U32(array.as_primitive::<UInt32Type>().values()),
            Kind::U64 => Values::U64(array.as_primitive::<UInt64Type>().values()),
            Kind::F32 => Values::F32(array.as_primitive::<Float32Type>().values()),
            Kind::F64 => Values::F64(array.as_primitive::<Float64Type>().values()),
            Kind::String => Values::Text(array.as_string_view()),
            Kind::Bytes => Values::Bytes(array.as_binary_view()),
            Kind::List(item) | Kind::Map(item) => {
                let list = array.as_list::<i32>();
                Values::List { offsets: list.value_offsets(), items: Box::new(Self::new(list.values(), item)) }
            }
            Kind::Struct(inner) => {
                let columns = array.as_struct().columns().iter().zip(&inner.fields);
                Values::Struct(columns.map(|(column, field)| Self::new(column, &field.ty)).collect())
            }
        };
        let is_dated = matches!(ty.kind, Kind::Date | Kind::Timestamp(_) | Kind::NaiveDateTime(_));
        Self {
            ty,
            nulls: array.nulls(),
            values,
            calendar: if is_dated { Calendar::for_rows(array.len()) } else { Calendar::NONE },
            places: ty.kind.places(),
            is_padded: matches!(ty.kind, Kind::Decimal { precision: Kind::MAX_PRECISION, scale: 18 }),
            ready: Ready::NONE,
        }
    }

    /// A reader that can [`lend`](super::Value::lend) any type.
    pub fn for_closure(array: &'a ArrayRef, ty: &'a Type) -> Self {
        let mut reader = Self::new(array, ty);
        reader.ready = Ready::new(&reader);
        reader
    }

    /// Columns as one column of the struct `ty`.
    pub fn of_rows(ty: &'a Type, columns: Vec<Self>) -> Self {
        Self::plain(ty, Values::Struct(columns))
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        match self.nulls {
            Some(nulls) => nulls.is_null(row),
            None => false,
        }
    }

    /// The items of a list or the entries of a map, and which of them belong to `row`.
    #[inline]
    pub fn items(&self, row: usize) -> (&Self, std::ops::Range<usize>) {
        let Values::List { offsets, items } = &self.values else { self.mismatch() };
        (items, offsets[row] as usize..offsets[row + 1] as usize)
    }

    /// The fields of a struct.
    #[inline]
    pub fn fields(&self) -> &[Self] {
        let Values::Struct(fields) = &self.values else { self.mismatch() };
        fields
    }

    /// The stored number of any type that is held as an integer.
    #[inline]
    pub fn integer(&self, row: usize) -> i128 {
        match self.values {
            Values::I8(values) => values[row].into(),
            Values::I16(values) => values[row].into(),
            Values::I32(values) => values[row].into(),
            Values::I64(values) => values[row].into(),
            Values::I128(values) => values[row],
            Values::U8(values) => values[row].into(),
            Values::U16(values) => values[row].into(),
            Values::U32(values) => values[row].into(),
            Values::U64(values) => values[row].into(),
            _ => self.mismatch(),
        }
    }

    #[cold]
    pub(crate) fn mismatch(&self) -> ! {
        unreachable!("a column of {} was read as another type", self.ty)
    }
}
