//! How much memory the process may take.

/// The largest side of the soup that is shown when no board is asked for.
pub const MOST_FIRST_SIDE: u64 = u64::MAX;

/// Three quarters of the memory that is free on the machine and in this process's cgroup, which is where a container,
/// Slurm or systemd sets its limit. Under `ulimit -v` or `-d`, it is at most half of that.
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

/// Makes the allocator give large blocks back as soon as they are freed, at some cost in speed.
///
/// Otherwise glibc keeps up to some tens of megabytes, which a small budget would notice.
pub fn release_promptly() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes two integers, and changes only where later allocations come from.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
