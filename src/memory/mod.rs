//! The memory budget, and hints to the system about memory.

mod ledger;

pub use self::ledger::{Buffer, Lease, Ledger};
use crate::{
    error::{Error, Result},
    text,
};

/// A quarter of what WebAssembly can address, which phones can also spare.
#[cfg(target_family = "wasm")]
pub fn default_budget() -> u64 {
    1 << 30
}

/// Three quarters of the memory that is free on the machine and in this process's cgroup, which is where a container,
/// Slurm or systemd sets its limit. Under `ulimit -v` or `-d`, it is at most half of that.
#[cfg(not(target_family = "wasm"))]
pub fn default_budget() -> u64 {
    use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate};

    const UNKNOWN: u64 = 1 << 30;
    let Ok(mut system) = sysinfo::System::new() else { return UNKNOWN };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own = sysinfo::Pid::from_u32(std::process::id());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let cgroups = [system.process(own).and_then(sysinfo::Process::cgroup_limits), system.cgroup_limits()];
    // Some systems count their caches as used; a quarter of the total can always be had.
    let on_machine = system.available_memory().max(system.total_memory() / 4);
    let in_cgroups = cgroups.into_iter().flatten().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let budget = if on_machine == 0 { UNKNOWN } else { in_cgroups.fold(on_machine, u64::min) / 4 * 3 };
    // Addresses are reserved and never used: by the program, by its threads, and as a vector's spare half.
    const RESERVED: u64 = 192 << 20;
    address_limit().map_or(budget, |limit| budget.min((limit.saturating_sub(RESERVED) / 2).max(limit / 16)))
}

/// The bytes of addresses that `ulimit -v` or `-d` allows the process.
pub fn address_limit() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// The memory of a hash map with `entries` of type `T`, at its worst: just as it moves to a table of twice the size.
pub fn map_bytes<T>(entries: usize) -> u128 {
    entries as u128 * (size_of::<T>() as u128 + 1) * 7 / 2
}

/// Makes the allocator give large blocks back as soon as they are freed, at some cost in speed.
///
/// Otherwise glibc keeps up to some tens of megabytes, which a small budget would notice.
#[cfg(not(target_family = "wasm"))]
pub fn release_promptly() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes two integers, and changes only where later allocations come from.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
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
