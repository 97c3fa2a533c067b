//! Failures made on purpose, so that recovery can be tested.

use std::sync::{LazyLock, Mutex, atomic::Ordering};

use super::Gpu;

/// The generations that a variable lists, less those that have been reached.
struct Schedule(Mutex<Vec<u128>>);

impl Schedule {
    fn from_variable(name: &str) -> Self {
        let list = std::env::var(name).unwrap_or_default();
        Self(Mutex::new(list.split(',').rev().filter_map(|generation| generation.parse().ok()).collect()))
    }

    fn is_due(&self, generation: u128) -> bool {
        self.0.lock().is_ok_and(|mut due| due.pop_if(|at| *at <= generation).is_some())
    }
}

impl Gpu {
    /// Destroys the device at each generation listed in `TERALIFE_LOSE_GPU_AT`, and drops a submission at each in
    /// `TERALIFE_DROP_GPU_WORK_AT`.
    pub fn inject_fault(&self, generation: u128) {
        static LOSSES: LazyLock<Schedule> = LazyLock::new(|| Schedule::from_variable("TERALIFE_LOSE_GPU_AT"));
        static DROPS: LazyLock<Schedule> = LazyLock::new(|| Schedule::from_variable("TERALIFE_DROP_GPU_WORK_AT"));
        if LOSSES.is_due(generation) {
            self.device.destroy();
        }
        if DROPS.is_due(generation) {
            self.drop_next_slice();
        }
    }

    /// The next slice will be reported done without having run, as some drivers do with one that fails.
    pub fn drop_next_slice(&self) {
        self.drops_next_slice.store(true, Ordering::Relaxed);
    }

    pub(super) fn takes_dropped_slice(&self) -> bool {
        self.drops_next_slice.swap(false, Ordering::Relaxed)
    }
}
