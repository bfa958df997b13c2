//! Builds and reads the cells of text and bytes. A short cell is in its view, and a long one in a block.

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteViewType;
use arrow_array::{ArrayRef, GenericByteViewArray};
use arrow_buffer::{ArrowNativeType, Buffer, NullBuffer};

use super::INLINE_BYTES;

/// Blocks double up to this size.
const BLOCK_BYTES: usize = 1 << 20;
/// Each long cell is looked for in every borrowed block.
const MOST_BORROWED: usize = 8;

/// Arrow's builder takes several times as long over a short cell.
pub struct Cells {
    pub views: Vec<u128>,
    /// A column of text that the cells may be parts of, until the first long one settles whether they are.
    pub source: Option<ArrayRef>,
    /// So many of the first blocks are the source's.
    borrowed: usize,
    full: Vec<Buffer>,
    block: Vec<u8>,
}

impl Cells {
    pub fn new(capacity: usize) -> Self {
        Self { views: Vec::with_capacity(capacity), source: None, borrowed: 0, full: Vec::new(), block: Vec::new() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, cell: &[u8]) {
        if !is_inline(cell) {
            return self.push_long(cell);
        }
        let row = self.views.len();
        self.views.push(0);
        write_inline(cell, &mut self.views[row]);
    }

    fn push_long(&mut self, cell: &[u8]) {
        if self.source.is_some() {
            self.borrow_for(cell);
        }
        if let Some(view) = view_into(&self.full[..self.borrowed], cell) {
            return self.views.push(view);
        }
        let length = cell.len();
        if self.block.capacity() - self.block.len() < length {
            self.next_block(length);
        }
        self.views.push(long(cell, self.full.len(), self.block.len()));
        self.block.extend_from_slice(cell);
    }

    /// Shares the source's blocks if the `first` long cell lies in them. A small part is still copied, since its view
    /// would keep far more text than it shows.
    #[cold]
    fn borrow_for(&mut self, first: &[u8]) {
        let Some(source) = self.source.take() else { return };
        let (views, blocks) = (source.as_string_view().views(), source.as_string_view().data_buffers());
        let whole = if self.views.len() < views.len() { views[self.views.len()] as u32 as usize } else { usize::MAX };
        if blocks.len() <= MOST_BORROWED && first.len() >= whole / 2 && view_into(blocks, first).is_some() {
            (self.full, self.borrowed) = (blocks.to_vec(), blocks.len());
        }
    }

    #[cold]
    fn next_block(&mut self, length: usize) {
        assert!(u32::try_from(length).is_ok(), "overflow: a cell holds less than 4 GiB");
        let rest = self.views.capacity() - self.views.len();
        let expected = length.saturating_mul(rest + rest / 8).max(2 * self.block.len());
        let full = std::mem::replace(&mut self.block, Vec::with_capacity(expected.min(BLOCK_BYTES).max(length)));
        self.keep(full);
    }

    fn keep(&mut self, mut block: Vec<u8>) {
        if block.len() < block.capacity() / 2 {
            block.shrink_to_fit();
        }
        if !block.is_empty() {
            self.full.push(block.into());
        }
    }

    /// # Safety
    /// If `T` is text, every cell must be UTF-8.
    pub unsafe fn finish<T: ByteViewType>(mut self, nulls: Option<NullBuffer>) -> ArrayRef {
        let last = std::mem::take(&mut self.block);
        self.keep(last);
        // SAFETY: each view is zero, which is the empty cell, or `push` made it of a cell that is where it says.
        Arc::new(unsafe { GenericByteViewArray::<T>::new_unchecked(self.views.into(), self.full, nulls) })
    }
}

/// The views of the cells that lie between `offsets` in `block`, which is shorter than 4 GiB and will be the only one.
pub fn views_of<O: ArrowNativeType>(offsets: &[O], block: &[u8]) -> Vec<u128> {
    let mut views = vec![0; offsets.len() - 1];
    for row in 0..views.len() {
        let start = offsets[row].as_usize();
        let cell = &block[start..offsets[row + 1].as_usize()];
        if is_inline(cell) { write_inline(cell, &mut views[row]) } else { views[row] = long(cell, 0, start) }
    }
    views
}

/// The view of a long `cell`, if its address is inside one of the `blocks`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn view_into(blocks: &[Buffer], cell: &[u8]) -> Option<u128> {
    let mut block = 0;
    while block < blocks.len() {
        let start = cell.as_ptr().addr().wrapping_sub(blocks[block].as_ptr().addr());
        if start <= i32::MAX as usize && start + cell.len() <= blocks[block].len().min(i32::MAX as usize) {
            return Some(long(cell, block, start));
        }
        block += 1;
    }
    None
}

#[inline(always)]
fn is_inline(cell: &[u8]) -> bool {
    cell.len() <= INLINE_BYTES as usize
}

#[inline(always)]
fn long(cell: &[u8], block: usize, start: usize) -> u128 {
    let &[a, b, c, d, ..] = cell else { unreachable!("a long cell has a prefix") };
    let prefix = u32::from_le_bytes([a, b, c, d]) as u64;
    (start as u128) << 96 | (block as u128) << 64 | (prefix << 32 | cell.len() as u64) as u128
}

/// Makes the view of up to 12 bytes. Its copies overlap, so that no branch waits on a length that cannot be foreseen.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write_inline(cell: &[u8], view: &mut u128) {
    assert!(is_inline(cell));
    *view = cell.len() as u128;
    let Some(end) = cell.len().checked_sub(1) else { return };
    let words = select_unpredictable(cell.len() >= 4, cell, &[0; 4]);
    let (last, from) = (words.len() - 4, words.as_ptr());
    // SAFETY: `words` has from 4 to 12 bytes, and the view has room for 12 after the four of its length.
    unsafe {
        let to = (&raw mut *view).cast::<u8>().add(4);
        *to.cast::<[u8; 4]>() = *from.cast();
        *to.add(last / 2).cast::<[u8; 4]>() = *from.add(last / 2).cast();
        *to.add(last).cast::<[u8; 4]>() = *from.add(last).cast();
        (*to, *to.add(end / 2), *to.add(end)) = (cell[0], cell[end / 2], cell[end]);
    }
}

/// The cell at `row`. It starts to load a later one, since a processor does not foresee where views point.
#[cfg_attr(not(debug_assertions), inline)]
pub fn cell<T: ByteViewType>(column: &GenericByteViewArray<T>, row: usize) -> &T::Native {
    #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
    if let Some(&view) = column.views().get(row.wrapping_add(16))
        && view as u32 > INLINE_BYTES
        && let Some(block) = column.data_buffers().get((view >> 64) as u32 as usize)
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let start = block.as_ptr().wrapping_add((view >> 96) as usize);
        // SAFETY: every x86-64 has SSE, and a prefetch reads nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(start.cast());
            _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(64).cast());
        }
    }
    column.value(row)
}

#[cfg(test)]
mod tests {
    use arrow_array::{Array, StringViewArray};

    use super::*;
    use crate::columns::{Builder, Rounding, Store, Value, array_of};

    /// Checks a column of a `part` of each cell, and says whether it shares the text of the whole ones.
    fn is_borrowed(part: fn(&str) -> &str) -> bool {
        let whole = array_of((0..300).map(|row| format!("{row:é>3000}"))).unwrap().slice(7, 290);
        let cells = whole.as_string_view();
        assert!(cells.data_buffers().len() > 1);
        let mut builder = Builder::new(&String::column_type(), 0, Rounding::Exact);
        builder.borrow_from(&whole);
        cells.iter().for_each(|cell| cell.map(part).store(&mut builder).unwrap());
        let built = builder.finish();
        built.to_data().validate_full().unwrap();
        assert!(built.as_string_view().iter().eq(cells.iter().map(|cell| cell.map(part))));
        built.as_string_view().data_buffers()[0].ptr_eq(&cells.data_buffers()[0])
    }

    #[test]
    fn only_a_large_part_of_a_cell_is_borrowed() {
        const OTHER: &str = "text from somewhere else";
        assert!(is_borrowed(|cell| cell));
        assert!(is_borrowed(|cell| &cell[10..]));
        assert!(is_borrowed(|cell| if cell.ends_with('3') { OTHER } else { &cell[2..] }));
        assert!(is_borrowed(|cell| if cell.ends_with('7') { "short" } else { &cell[2..] }));
        assert!(!is_borrowed(|cell| &cell[..20]));
        assert!(!is_borrowed(|cell| if cell.ends_with('7') { cell.to_owned().leak() } else { cell }));
    }

    #[test]
    fn cells_of_every_length_are_as_arrow_builds_them() {
        let letters: String = ('a'..='z').cycle().take(3 << 20).collect();
        let lengths = (0..40).chain([3 << 20, 13]).chain((0..3000).map(|row| row % 1500));
        let cells: Vec<_> = lengths.map(|length| (length != 20).then(|| &letters[letters.len() - length..])).collect();
        let built = array_of(&cells).unwrap();
        built.to_data().validate_full().unwrap();
        assert_eq!(built.to_data(), StringViewArray::from(cells).to_data());
    }
}
