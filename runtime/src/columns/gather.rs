//! Moves cells from arrays into a new one.
//!
//! `arrow-select` does this with a copy of each kernel for every Arrow type, which took a quarter of the time to link a
//! test. Here numbers and views move by their width, and all else goes through Arrow's `MutableArrayData`.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    BinaryViewType, ByteViewType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
    StringViewType, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{
    Array, ArrayRef, BooleanArray, GenericByteViewArray, PrimitiveArray, StringViewArray, StructArray, UInt32Array,
    make_array, new_null_array,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, MutableBuffer, NullBuffer, NullBufferBuilder};
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType};

use super::views;

const FITS: &str = "a column of one batch holds fewer than 2^31 list items";

/// Evaluates `$then` with the Arrow type and the unsigned integer of its width, if `$storage` is one of numbers.
macro_rules! if_numbers {
    ($storage:expr, |$arrow:ident, $word:ident| $then:expr) => {
        if_numbers!($storage, $arrow, $word, $then;
            Int8 Int8Type u8, Int16 Int16Type u16, Int32 Int32Type u32, Int64 Int64Type u64,
            UInt8 UInt8Type u8, UInt16 UInt16Type u16, UInt32 UInt32Type u32, UInt64 UInt64Type u64,
            Float32 Float32Type u32, Float64 Float64Type u64)
    };
    ($storage:expr, $arrow:ident, $word:ident, $then:expr; $($name:ident $ty:ident $width:ident),*) => {
        match $storage {
            $(DataType::$name => { type $arrow = $ty; #[allow(dead_code)] type $word = $width; $then })*
            DataType::Decimal128(38, 10) => { type $arrow = Decimal128Type; #[allow(dead_code)] type $word = u128; $then }
            _ => {}
        }
    };
}

/// The cells at `indices`. A null index gives a null.
pub fn take(column: &ArrayRef, indices: &UInt32Array) -> ArrayRef {
    try_take(column, indices).expect(FITS)
}

/// As [`take`], for an array of any Arrow type that can have nulls. It fails if the result's offsets overflow.
pub fn try_take(column: &ArrayRef, indices: &UInt32Array) -> Result<ArrayRef, ArrowError> {
    if indices.null_count() == indices.len() || column.data_type().is_null() {
        return Ok(new_null_array(column.data_type(), indices.len()));
    }
    let rows = rows_of(indices);
    let own = column.nulls().filter(|own| own.null_count() > 0).map(|own| NullBuffer::new(bits(own.inner(), &rows)));
    let nulls = NullBuffer::union(own.as_ref(), indices.nulls());
    if_numbers!(column.data_type(), |T, Word| {
        let values = words::<Word>(column.as_primitive::<T>().values().inner(), &rows);
        return Ok(Arc::new(PrimitiveArray::<T>::new(values.into(), nulls)));
    });
    Ok(match column.data_type() {
        DataType::Boolean => Arc::new(BooleanArray::new(bits(column.as_boolean().values(), &rows), nulls)),
        DataType::Utf8View => take_views(column.as_string_view(), &rows, nulls),
        DataType::BinaryView => take_views(column.as_binary_view(), &rows, nulls),
        DataType::Struct(fields) => {
            let mut columns = Vec::with_capacity(fields.len());
            for inner in column.as_struct().columns() {
                columns.push(try_take(inner, indices)?);
            }
            Arc::new(StructArray::try_new_with_length(fields.clone(), columns, nulls, rows.len())?)
        }
        _ => {
            let data = column.to_data();
            let mut taken = MutableArrayData::new(vec![&data], nulls.is_some(), rows.len());
            for (at, &row) in rows.iter().enumerate() {
                match &nulls {
                    Some(nulls) if nulls.is_null(at) => taken.try_extend_nulls(1)?,
                    _ => taken.try_extend(0, row as usize, row as usize + 1)?,
                }
            }
            make_array(taken.freeze())
        }
    })
}

/// The values of `indices`, with 0 for a null, under which any number may lie.
fn rows_of(indices: &UInt32Array) -> std::borrow::Cow<'_, [u32]> {
    let Some(nulls) = indices.nulls() else { return indices.values()[..].into() };
    let mut rows = indices.values().to_vec();
    for (at, row) in rows.iter_mut().enumerate() {
        *row *= u32::from(nulls.is_valid(at));
    }
    rows.into()
}

fn words<Word: ArrowNativeType>(values: &Buffer, rows: &[u32]) -> Buffer {
    let values = values.typed_data::<Word>();
    Buffer::from_vec(rows.iter().map(|&row| values[row as usize]).collect())
}

fn bits(values: &BooleanBuffer, rows: &[u32]) -> BooleanBuffer {
    BooleanBuffer::collect_bool(rows.len(), |at| values.value(rows[at] as usize))
}

/// The result shares the list of data buffers, since a copy for each batch of a large table would be quadratic.
fn take_views<T: ByteViewType>(column: &GenericByteViewArray<T>, rows: &[u32], nulls: Option<NullBuffer>) -> ArrayRef {
    let (views, buffers, _) = column.clone().into_parts();
    let views = words::<u128>(views.inner(), rows).into();
    // SAFETY: each view is one of `column`'s, whose buffers these are.
    Arc::new(unsafe { GenericByteViewArray::<T>::new_unchecked(views, buffers, nulls) })
}

/// The cells of all the `parts`, which have one type. There is at least one.
pub fn concat(parts: &[&dyn Array]) -> ArrayRef {
    let mut rows = 0;
    for part in parts {
        rows += part.len();
    }
    let nulls = || {
        let mut nulls = NullBufferBuilder::new(rows);
        for part in parts {
            match part.nulls() {
                Some(own) => nulls.append_buffer(own),
                None => nulls.append_n_non_nulls(part.len()),
            }
        }
        nulls.finish()
    };
    if_numbers!(parts[0].data_type(), |T, Word| {
        let mut values = MutableBuffer::new(rows * size_of::<Word>());
        for part in parts {
            values.extend_from_slice(part.as_primitive::<T>().values().inner().as_slice());
        }
        return Arc::new(PrimitiveArray::<T>::new(Buffer::from(values).into(), nulls()));
    });
    match parts[0].data_type() {
        DataType::Utf8View => views::concat::<StringViewType>(parts, rows, nulls()),
        DataType::BinaryView => views::concat::<BinaryViewType>(parts, rows, nulls()),
        DataType::Struct(fields) => {
            let mut columns = Vec::with_capacity(fields.len());
            for index in 0..fields.len() {
                let inner: Vec<_> = parts.iter().map(|part| part.as_struct().column(index).as_ref()).collect();
                columns.push(concat(&inner));
            }
            Arc::new(StructArray::try_new_with_length(fields.clone(), columns, nulls(), rows).expect("one type"))
        }
        _ => {
            let parts: Vec<_> = parts.iter().map(|part| part.to_data()).collect();
            let mut joined = MutableArrayData::new(parts.iter().collect(), false, rows);
            for (index, part) in parts.iter().enumerate() {
                joined.try_extend(index, 0, part.len()).expect(FITS);
            }
            make_array(joined.freeze())
        }
    }
}

/// The cells at `places`, each the position of a part and a row of it. The parts have one type.
pub fn interleave(parts: &[&ArrayRef], places: &[(usize, usize)]) -> ArrayRef {
    let mut rows = vec![Vec::new(); parts.len()];
    let mut order = Vec::with_capacity(places.len());
    for &(part, row) in places {
        order.push(rows[part].len() as u32);
        rows[part].push(row as u32);
    }
    let (mut taken, mut starts, mut start) = (Vec::new(), Vec::with_capacity(parts.len()), 0);
    for (part, rows) in parts.iter().zip(rows) {
        starts.push(start);
        start += rows.len() as u32;
        if taken.is_empty() || !rows.is_empty() {
            taken.push(take(part, &rows.into()));
        }
    }
    for (at, place) in order.iter_mut().zip(places) {
        *at += starts[place.0];
    }
    take(&concat(&taken.iter().map(AsRef::as_ref).collect::<Vec<_>>()), &order.into())
}

/// The cells of `first` where `is_first`, and elsewhere those of `second`, which is as long or has one cell for all.
pub fn either(is_first: &BooleanBuffer, first: &ArrayRef, second: &ArrayRef) -> ArrayRef {
    let (start, step) = (first.len() as u32, u32::from(second.len() > 1));
    let row = |row: u32| if is_first.value(row as usize) { row } else { start + row * step };
    take(&concat(&[first.as_ref(), second.as_ref()]), &(0..start).map(row).collect::<Vec<_>>().into())
}

/// The cells of `column`, with the one cell of `value`, which is not null, in place of each null.
pub fn filled(column: &ArrayRef, value: &ArrayRef) -> ArrayRef {
    let Some(nulls) = column.nulls() else { return column.clone() };
    if_numbers!(column.data_type(), |T, Word| {
        let (cells, value) = (column.as_primitive::<T>().values(), value.as_primitive::<T>().values());
        return Arc::new(PrimitiveArray::<T>::new(patched::<Word>(cells.inner(), nulls, value.inner()).into(), None));
    });
    if let (Some(text), Some(value)) = (column.as_string_view_opt(), value.as_string_view_opt())
        && value.views()[0] as u32 <= views::INLINE_BYTES
    {
        let (views, buffers, _) = text.clone().into_parts();
        let views = patched::<u128>(views.inner(), nulls, value.views().inner()).into();
        // SAFETY: each view is one of `column`'s, whose buffers these are, or holds its own text.
        return Arc::new(unsafe { StringViewArray::new_unchecked(views, buffers, None) });
    }
    either(nulls.inner(), column, value)
}

fn patched<Word: ArrowNativeType>(cells: &Buffer, nulls: &NullBuffer, value: &Buffer) -> Buffer {
    let (mut cells, value) = (cells.typed_data::<Word>().to_vec(), value.typed_data::<Word>()[0]);
    for row in (!nulls.inner()).set_indices() {
        cells[row] = value;
    }
    Buffer::from_vec(cells)
}
