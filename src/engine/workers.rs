//! The threads that the CPU engine shares its work among.

use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use crate::{error::Result, platform::task, progress::Progress};

/// A forked process inherits its parent's pool, but not the threads. So it adds a pool of its own after that one.
struct Pool {
    process: u32,
    threads: Option<ThreadPool>,
    next: OnceLock<Box<Pool>>,
}

/// The threads start when first needed, so a small run never pays for them.
#[derive(Clone)]
pub struct Workers {
    pub threads: usize,
    pool: Arc<OnceLock<Box<Pool>>>,
}

impl Workers {
    /// A job of fewer cells than about this takes longer to share among threads than to do.
    const WORTH_SHARING: u64 = 1 << 20;

    /// `None` gives one thread for each core.
    pub fn new(threads: Option<usize>) -> Self {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self { threads, pool: Arc::default() }
    }

    /// These workers, or just the calling thread for a small job.
    pub(super) fn for_cells(&self, cells: u64) -> Self {
        Self { threads: if cells < Self::WORTH_SHARING { 1 } else { self.threads }, pool: self.pool.clone() }
    }

    /// `None` if the system gives no threads.
    fn pool(&self) -> Option<&ThreadPool> {
        let (process, mut slot) = (task::process_id(), &*self.pool);
        let start = || {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads).thread_name(|n| format!("cpu-{n}"));
            Box::new(Pool { process, threads: builder.build().ok(), next: OnceLock::new() })
        };
        loop {
            match slot.get_or_init(start) {
                pool if pool.process == process => return pool.threads.as_ref(),
                inherited => slot = &inherited.next,
            }
        }
    }

    /// As [`each`](Self::each), for jobs that share so many cells. If that is long work, it is done in waves, and can be
    /// cancelled between them.
    pub(super) fn in_waves<T: Send>(
        &self,
        jobs: Vec<T>,
        cells: u64,
        progress: Progress<'_>,
        work: impl Fn(T) + Sync + Send,
    ) -> Result<()> {
        const CELLS_A_THREAD: u64 = 1 << 26;
        let (all, waves) = (jobs.len(), cells.div_ceil(CELLS_A_THREAD * self.threads as u64).max(1));
        let (mut jobs, wave) = (jobs.into_iter(), all.div_ceil(waves as usize).next_multiple_of(self.threads));
        loop {
            self.for_cells(cells).each(jobs.by_ref().take(wave).collect(), &work);
            match jobs.len() {
                0 => return Ok(()),
                left => progress(1.0 - left as f64 / all as f64)?,
            }
        }
    }

    pub fn each<T: Send>(&self, jobs: Vec<T>, work: impl Fn(T) + Sync + Send) {
        match (self.threads > 1 && jobs.len() > 1).then(|| self.pool()) {
            Some(Some(pool)) => pool.install(|| jobs.into_par_iter().with_max_len(1).for_each(work)),
            _ => jobs.into_iter().for_each(work),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::error::Error;

    #[test]
    fn only_long_work_is_cancelled_and_then_between_waves() {
        let run = |cells: u64, progress: Progress<'_>| {
            let done = AtomicUsize::new(0);
            let outcome =
                Workers::new(Some(2)).in_waves(vec![1; 99], cells, progress, |job| _ = done.fetch_add(job, Relaxed));
            (outcome.is_ok(), done.into_inner())
        };
        let cancel = |_| Err(Error::interrupted());
        assert_eq!([run(1 << 27, &cancel), run(1 << 29, &cancel)], [(true, 99), (false, 26)]);
        assert_eq!(run(1 << 40, &|_| Ok(())), (true, 99));
    }
}
