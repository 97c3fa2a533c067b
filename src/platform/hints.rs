//! Hints that speed up memory, on the systems and processors that take them.

/// Asks for large pages under a vector that is not read in order, which spares most of its misses in the page tables.
pub fn prefer_large_pages<T>(vector: &Vec<T>) {
    #[cfg(target_os = "linux")]
    if let bytes @ 0x20_0000.. = vector.capacity() * size_of::<T>() {
        let lead = vector.as_ptr().addr() % rustix::param::page_size();
        let start = vector.as_ptr().cast::<u8>().wrapping_sub(lead).cast_mut();
        // SAFETY: the range is the pages that hold the vector, and this advice changes only how they are backed.
        unsafe { rustix::mm::madvise(start.cast(), lead + bytes, rustix::mm::Advice::LinuxHugepage) }
            .unwrap_or_default();
    }
    let _ = vector;
}

/// Starts fetching an item into the cache, where the machine has a way to ask.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    prefetch_address(item);
}

/// The same for any address at all.
#[inline(always)]
pub fn prefetch_address<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor writes as far as a program can tell.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(item.cast());
    }
    let _ = item;
}
