//! The soups that are waiting for the GPU or for a thread.

use std::ops::Range;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::stepped::Stepped;

/// Some soups, and the batch that they are in if the GPU has stepped them.
pub type Job = (Range<u64>, Option<Arc<Stepped>>);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Queue {
    /// The soups that nobody has begun.
    pub fresh: Mutex<Range<u64>>,
    /// What the GPU has stepped. The sender is dropped when there will be no more.
    pub stepped: Mutex<Receiver<Job>>,
    /// How many soups a thread takes at a time.
    pub job_size: u64,
    /// Whether a thread that has nothing from the GPU begins soups itself.
    pub threads_take_fresh: bool,
}

impl Queue {
    pub fn take_fresh(&self, most: u64) -> Option<Range<u64>> {
        let mut fresh = lock(&self.fresh);
        let taken = fresh.start..fresh.end.min(fresh.start.saturating_add(most));
        fresh.start = taken.end;
        Some(taken).filter(|taken| !taken.is_empty())
    }

    /// A thread's next job, which it may have to wait for. `None` once there are no more.
    pub fn next_job(&self) -> Option<Job> {
        let stepped = lock(&self.stepped);
        let fresh = || self.threads_take_fresh.then(|| self.take_fresh(self.job_size)).flatten();
        stepped.try_recv().ok().or_else(|| Some((fresh()?, None))).or_else(|| stepped.recv().ok())
    }
}
