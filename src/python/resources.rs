//! The threads and the GPU that all of a process's boards share, and the budget that each is given.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use super::errors::exception;
use crate::engine::{ResourceOptions, Resources};
use crate::memory::Ledger;
use crate::platform;

/// Call this with the GIL, so that the process cannot be forked while a lock is held here.
pub fn resources(_: Python<'_>, options: ResourceOptions) -> Resources {
    static SHARED: LazyLock<Resources> = LazyLock::new(|| Resources::new(ResourceOptions::default()));
    // Boards that were on a GPU that has failed are lost, but new ones can open it again.
    if SHARED.open_gpu().is_some_and(|gpu| gpu.check().is_err()) {
        SHARED.set_gpu(None);
    }
    SHARED.sibling(options, default_budget())
}

/// Asking the system takes far longer than stepping a small board, so the answer is kept for a moment.
fn default_budget() -> u64 {
    static LAST: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|(asked, _)| asked.elapsed() > Duration::from_millis(250));
    last.get_or_insert_with(|| (Instant::now(), platform::memory::default_budget())).1
}

/// Refuses an array before it is made. The system would promise the memory, and end the process once it was used.
#[pyfunction]
pub fn check_room(bytes: u128, what: &str, memory: Option<u64>) -> PyResult<()> {
    Ledger::new(memory.unwrap_or_else(default_budget)).reserve(bytes, what).map(drop).map_err(exception)
}
