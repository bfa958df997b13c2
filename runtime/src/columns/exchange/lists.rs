//! Stores lists of any layout, and maps.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, GenericListViewArray, ListArray, OffsetSizeTrait, StructArray, UInt32Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_row::{RowConverter, SortField};
use arrow_schema::DataType;

use super::excerpt;
use super::inward::{CHECKED, Fault, gathered, stored};
use crate::columns::{Reader, Type, print, take};

/// Which of a list array's values belong to a row.
type Spans<'a> = Box<dyn Fn(usize) -> Range<usize> + 'a>;

fn layout(array: &ArrayRef) -> (ArrayRef, Spans<'_>) {
    fn between<O: OffsetSizeTrait>(offsets: &[O]) -> Spans<'_> {
        Box::new(|row| offsets[row].as_usize()..offsets[row + 1].as_usize())
    }
    fn views<O: OffsetSizeTrait>(list: &GenericListViewArray<O>) -> (ArrayRef, Spans<'_>) {
        let span = |row| list.value_offset(row).as_usize()..(list.value_offset(row) + list.value_size(row)).as_usize();
        (list.values().clone(), Box::new(span))
    }
    match *array.data_type() {
        DataType::List(_) => (array.as_list::<i32>().values().clone(), between(array.as_list::<i32>().offsets())),
        DataType::LargeList(_) => (array.as_list::<i64>().values().clone(), between(array.as_list::<i64>().offsets())),
        DataType::ListView(_) => views(array.as_list_view::<i32>()),
        DataType::LargeListView(_) => views(array.as_list_view::<i64>()),
        DataType::FixedSizeList(_, size) => {
            let size = size as usize;
            (array.as_fixed_size_list().values().clone(), Box::new(move |row| row * size..(row + 1) * size))
        }
        _ => {
            let map = array.as_map();
            let parts = ["key", "value"].into_iter().zip(map.entries().columns());
            let field = |(name, part): (&str, &ArrayRef)| {
                (Arc::new(arrow_schema::Field::new(name, part.data_type().clone(), true)), part.clone())
            };
            (Arc::new(StructArray::from(parts.map(field).collect::<Vec<_>>())), between(map.offsets()))
        }
    }
}

/// A stored list holds the items of its own rows only, and none under a null.
pub(super) fn list(array: &ArrayRef, item: &Type, nulls: Option<NullBuffer>) -> Result<ListArray, Fault> {
    let (values, span) = layout(array);
    let span = |row| if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) { 0..0 } else { span(row) };
    let mut offsets = Vec::with_capacity(array.len() + 1);
    offsets.push(0);
    let (mut first, mut total, mut adjacent) = (None, 0, true);
    for row in 0..array.len() {
        let span = span(row);
        if !span.is_empty() {
            adjacent &= span.start == *first.get_or_insert(span.start) + total;
            total += span.len();
        }
        let overflow = |_| Fault::new(row, "overflow: over 2^31 list items in a batch; use smaller batches".into());
        offsets.push(i32::try_from(total).map_err(overflow)?);
    }
    let items = if adjacent {
        stored(&values.slice(first.unwrap_or(0), total), item, None)
    } else {
        gathered(&values, (0..array.len()).flat_map(span).collect(), None, item)
    };
    let items = items.map_err(|fault| {
        let row = offsets.partition_point(|&start| start as usize <= fault.row) - 1;
        fault.within(row, "[]")
    })?;
    Ok(ListArray::new(item.item_storage(), OffsetBuffer::new(offsets.into()), items, nulls))
}

/// A stored map is a list of entries in the order of a `BTreeMap`, where `None` is the first key.
pub(super) fn map(array: &ArrayRef, entry: &Type, nulls: Option<NullBuffer>) -> Result<ListArray, Fault> {
    let (field, offsets, entries, nulls) = list(array, entry, nulls)?.into_parts();
    let keys = entries.as_struct().column(0);
    let ranks = RowConverter::new(vec![SortField::new(keys.data_type().clone())])
        .and_then(|converter| converter.convert_columns(std::slice::from_ref(keys)))
        .expect(CHECKED);
    let rank = |entry: &u32| ranks.row(*entry as usize);
    let mut order: Vec<u32> = (0..entries.len() as u32).collect();
    for (row, bounds) in offsets.windows(2).enumerate() {
        let order = &mut order[bounds[0] as usize..bounds[1] as usize];
        order.sort_unstable_by_key(rank);
        if let Some(pair) = order.windows(2).find(|pair| rank(&pair[0]) == rank(&pair[1])) {
            let key = print::cell(&Reader::new(keys, entry.children()[0]), pair[0] as usize);
            return Err(Fault::new(row, format!("the map has the key {} more than once", excerpt(&key))));
        }
    }
    if order.is_sorted() {
        return Ok(ListArray::new(field, offsets, entries, nulls));
    }
    let sorted = take(&entries, &UInt32Array::from(order));
    Ok(ListArray::new(field, offsets, sorted, nulls))
}
