//! Shares jobs among threads, while the calling thread watches for a reason to stop.
//!
//! These are threads of the batch's own. On the engines' shared ones, a job that lasts an hour would hold up every
//! other board in the process.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{thread, time::Duration};

use crate::error::{Error, Result};
use crate::progress::Progress;

/// Each thread makes its tools with `begin`, and then takes one job after another. The first error stops them all.
pub fn each<Job, Tools>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    threads: usize,
    progress: Progress<'_>,
    begin: impl Fn() -> Result<Tools> + Sync,
    work: impl Fn(&mut Tools, Job, Progress<'_>) -> Result<()> + Sync,
) -> Result<()> {
    let (all, jobs) = (jobs.len(), Mutex::new(jobs));
    let left = || jobs.lock().unwrap_or_else(PoisonError::into_inner);
    let done = || 1.0 - left().len() as f64 / all as f64;
    let take_jobs = |progress: Progress<'_>| {
        let mut tools = begin()?;
        std::iter::from_fn(|| left().next())
            .try_for_each(|job| progress(done()).and_then(|()| work(&mut tools, job, &|_| progress(done()))))
    };
    if threads.min(all) <= 1 {
        return take_jobs(progress);
    }
    let failure = OnceLock::<Error>::new();
    let keep = |outcome: Result<()>| outcome.unwrap_or_else(|error| drop(failure.set(error)));
    thread::scope(|scope| {
        // Nothing is sent. The channel closes when the last thread ends.
        let (running, ended) = channel::<()>();
        let start = |running| {
            thread::Builder::new().spawn_scoped(scope, || {
                let _running = running;
                keep(take_jobs(&|_| failure.get().map_or(Ok(()), |_| Err(Error::interrupted()))));
            })
        };
        let started = std::iter::repeat_n(running, threads.min(all)).flat_map(start).count();
        if started == 0 {
            keep(take_jobs(progress));
        }
        while ended.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
            if failure.get().is_none() {
                keep(progress(done()));
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// The same for short jobs that need no tools.
pub fn each_alone<Job>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    threads: usize,
    progress: Progress<'_>,
    work: impl Fn(Job) -> Result<()> + Sync,
) -> Result<()> {
    // A thread has to be given a few jobs to pay for its start.
    let threads = threads.min(jobs.len() / 4);
    each(jobs, threads, progress, || Ok(()), |(), job, _| work(job))
}
