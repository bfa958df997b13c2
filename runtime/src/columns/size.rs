//! How much memory some rows take.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use super::Batch;

impl Batch {
    /// About how many bytes the cells take, without those of a larger batch that this is a slice of.
    pub fn bytes(&self) -> usize {
        self.rows + self.columns.iter().map(size).sum::<usize>()
    }
}

fn size(column: &ArrayRef) -> usize {
    const ARRAY_BYTES: usize = 128;
    let views = column.len() * size_of::<u128>();
    ARRAY_BYTES
        + match column.data_type() {
            DataType::Utf8View => views + column.as_string_view().total_buffer_bytes_used(),
            DataType::BinaryView => views + column.as_binary_view().total_buffer_bytes_used(),
            DataType::Struct(_) => column.as_struct().columns().iter().map(size).sum(),
            DataType::List(_) => {
                let list = column.as_list::<i32>();
                let (first, end) = (list.offsets()[0] as usize, list.offsets()[list.len()] as usize);
                list.len() * size_of::<i32>() + size(&list.values().slice(first, end - first))
            }
            DataType::Null => 0,
            other => column.len() * other.primitive_width().unwrap_or(1),
        }
}
