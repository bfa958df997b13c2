//! The data buffers that the views of text and bytes point into.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteViewType;
use arrow_array::{Array, ArrayRef, GenericByteViewArray, make_array};
use arrow_buffer::{Buffer, NullBuffer};
use arrow_schema::DataType;
use hashbrown::HashMap;

/// Buffers up to this large are not worth a copy.
const FEW_BYTES: usize = 4096;
/// The longest cell that a view holds in itself.
pub const INLINE_BYTES: u32 = 12;

/// `column`, with its own copy of its text and bytes if they lie in buffers that are mostly other cells'. A step that
/// keeps a few cells of each batch would otherwise keep every batch.
pub fn compacted(column: ArrayRef) -> ArrayRef {
    match column.data_type() {
        DataType::Utf8View if is_sparse(column.as_string_view()) => Arc::new(column.as_string_view().gc()),
        DataType::BinaryView if is_sparse(column.as_binary_view()) => Arc::new(column.as_binary_view().gc()),
        DataType::List(_) | DataType::Struct(_) if column.get_buffer_memory_size() > FEW_BYTES => {
            let data = column.to_data();
            let children = data.child_data().iter().map(|child| compacted(make_array(child.clone())).to_data());
            let children = children.collect();
            make_array(data.into_builder().child_data(children).build().expect("the children have the same cells"))
        }
        _ => column,
    }
}

fn is_sparse<T: ByteViewType>(column: &GenericByteViewArray<T>) -> bool {
    let held: usize = column.data_buffers().iter().map(Buffer::len).sum();
    held > FEW_BYTES && held / 2 > column.total_buffer_bytes_used()
}

/// The `rows` cells of the `parts`, which have the view type `T`. A list of buffers that parts share is kept once.
pub(super) fn concat<T: ByteViewType>(parts: &[&dyn Array], rows: usize, nulls: Option<NullBuffer>) -> ArrayRef {
    let mut views = Vec::with_capacity(rows);
    let mut buffers: Vec<Buffer> = Vec::new();
    // Where each list of buffers starts among `buffers`, by its address and length.
    let mut starts = HashMap::new();
    for part in parts {
        let part = part.as_byte_view::<T>();
        let own = part.data_buffers();
        let start = if own.is_empty() { 0 } else { *starts.entry(std::ptr::from_ref(own)).or_insert(buffers.len()) };
        if start == buffers.len() {
            buffers.extend_from_slice(own);
        }
        // The third of a view's four fields is its buffer.
        let shift = (start as u128) << 64;
        views.extend(part.views().iter().map(|&view| if view as u32 > INLINE_BYTES { view + shift } else { view }));
    }
    assert!(u32::try_from(buffers.len()).is_ok(), "a view numbers its buffer with 32 bits");
    // SAFETY: each view is one of a part's, and points at the same bytes as it did there.
    Arc::new(unsafe { GenericByteViewArray::<T>::new_unchecked(views.into(), buffers, nulls) })
}

#[cfg(test)]
mod tests {
    use arrow_array::{BooleanArray, StringViewArray, UInt32Array};

    use super::*;
    use crate::columns::{Batch, Field, Kind, Type};

    #[test]
    fn a_compacted_cell_lets_go_of_the_others() {
        let rows = (0..1000).map(|row| vec![format!("{row:>100}")]);
        let lists = crate::columns::array_of(rows).unwrap();
        let kept = crate::columns::take(&lists, &UInt32Array::from(vec![7, 3]));
        assert!(kept.get_buffer_memory_size() > 100_000);
        let small = compacted(kept.clone());
        assert!(small.get_buffer_memory_size() < 1000);
        assert_eq!(&small, &kept);
    }

    #[test]
    fn selections_of_one_array_share_its_buffers() {
        let cell = |row: usize| (row % 5 != 1).then(|| row.to_string().repeat(row % 7 * 4));
        let fields = [Field::new("text", Type::required(Kind::String).optional())];
        let single = |row| Batch { columns: vec![Arc::new(StringViewArray::from_iter([cell(row)]))], rows: 1 };
        let whole = Batch::concat(&fields, &(0..20).map(single).collect::<Vec<_>>());
        let parts = [
            single(13),
            whole.take(&UInt32Array::from(vec![Some(19), None, Some(6), Some(2)])),
            whole.filter(&BooleanArray::from_iter((0..20).map(|row| Some(row % 9 == 0)))),
            whole.slice(10, 2),
        ];
        let joined = Batch::concat(&fields, &parts);
        let text = joined.columns[0].as_string_view();
        text.to_data().validate_full().unwrap();
        assert_eq!(*text, StringViewArray::from_iter([13, 19, 1, 6, 2, 0, 9, 18, 10, 11].map(cell)));
        let own = whole.columns[0].as_string_view().data_buffers().len();
        assert!(own > 4);
        assert_eq!(text.data_buffers().len(), own + 1);
    }
}
