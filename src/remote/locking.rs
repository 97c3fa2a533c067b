//! The one way that the link's threads take a lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A thread that has panicked must not take the others with it, since they still have to close the link.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
