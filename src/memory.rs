//! The memory budget, and hints to the system about memory.
//!
//! Systems and drivers hand out memory lazily and fail much later, so every large allocation is checked here first.

use crate::{
    error::{Error, Result},
    text,
};

/// A number of bytes that some work may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Budget(pub u64);

impl Budget {
    /// A quarter of what WebAssembly can address, which phones can also spare.
    #[cfg(target_family = "wasm")]
    pub fn of_machine() -> Self {
        Self(1 << 30)
    }

    /// Three quarters of the memory that the machine, or its container, has free.
    #[cfg(not(target_family = "wasm"))]
    pub fn of_machine() -> Self {
        const UNKNOWN: Budget = Budget(1 << 30);
        let Ok(mut system) = sysinfo::System::new() else { return UNKNOWN };
        system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
        let container =
            system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
        // Some systems count their caches as used; a quarter of the total can always be had.
        let free = system.available_memory().max(system.total_memory() / 4).min(container);
        if free == 0 { UNKNOWN } else { Self((free / 4 * 3).min(isize::MAX as u64)) }
    }

    /// What is left after `bytes` are taken.
    pub fn less(self, bytes: u64) -> Self {
        Self(self.0.saturating_sub(bytes))
    }

    /// Refuses `what` if it needs more than the budget.
    pub fn check(self, bytes: u128, what: impl std::fmt::Display) -> Result<()> {
        if bytes <= u128::from(self.0) {
            return Ok(());
        }
        let (needed, budget) = (text::bytes(bytes), text::bytes(self.0));
        Err(Error::memory(format!("{what} needs {needed} of memory, and the budget is {budget}"))
            .advise("raise the budget with --memory"))
    }
}

/// A zeroed vector whose pages are not touched until they are used.
pub fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(length).map_err(|()| {
        let size = text::bytes(length as u128 * size_of::<T>() as u128);
        Error::memory(format!("the system refused {size} of memory")).advise("use a smaller board, or a lower --memory")
    })
}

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
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor writes as far as a program can tell.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    let _ = item;
}
