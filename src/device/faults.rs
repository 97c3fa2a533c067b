//! Failures made on purpose, so that recovery can be tested.

use std::sync::{LazyLock, Mutex, atomic::Ordering};

use super::Gpu;

/// The generations that a variable lists, in reverse, so that each can be popped when it is reached.
fn schedule(variable: &str) -> Mutex<Vec<u128>> {
    let list = std::env::var(variable).unwrap_or_default();
    Mutex::new(list.split(',').rev().filter_map(|generation| generation.parse().ok()).collect())
}

impl Gpu {
    /// Destroys the device at each generation listed in `TERALIFE_LOSE_GPU_AT`, and drops a submission at each in
    /// `TERALIFE_DROP_GPU_WORK_AT`.
    pub fn inject_fault(&self, generation: u128) {
        static LOSSES: LazyLock<Mutex<Vec<u128>>> = LazyLock::new(|| schedule("TERALIFE_LOSE_GPU_AT"));
        static DROPS: LazyLock<Mutex<Vec<u128>>> = LazyLock::new(|| schedule("TERALIFE_DROP_GPU_WORK_AT"));
        let is_due =
            |list: &Mutex<Vec<_>>| list.lock().is_ok_and(|mut list| list.pop_if(|at| *at <= generation).is_some());
        if is_due(&LOSSES) {
            self.device.destroy();
        }
        if is_due(&DROPS) {
            self.drop_next_slice();
        }
    }

    /// The next slice will be reported done without having run, as some drivers do with one that fails.
    pub fn drop_next_slice(&self) {
        self.drops_next_slice.store(true, Ordering::Relaxed);
    }
}
