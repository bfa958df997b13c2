//! Asks for memory before it is read. No result depends on it.

/// Up to this many bytes stay in the cache unasked.
const CACHED_BYTES: usize = super::tuned(4 << 20, 64);

#[inline(always)]
pub fn outgrows_cache<T>(cells: &[T]) -> bool {
    size_of_val(cells) > CACHED_BYTES
}

/// Asks for a cell before it is read, so that many are on their way at once. `index` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(cells: &[T], index: usize) {
    let address = cells.as_ptr().wrapping_add(index).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it faults on no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
