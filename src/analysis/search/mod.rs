//! Runs Catagolue's soups to their ends, on all cores and the GPU, and counts what they leave.
//!
//! Each thread takes a few soups at a time. With a GPU, one more thread has it step whole batches first, so that the
//! others have little left to do but to name the objects.

pub mod checkpoint;
mod gpu;
mod growth;
mod haul;
mod searcher;
mod stepped;
mod tally;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::gpu::SoupStepper;
use self::searcher::Searcher;
use self::stepped::Stepped;
use self::tally::Collector;
use super::objects::SmallRule;
use crate::device::Gpu;
use crate::engine::Resources;
use crate::error::{Error, Result};

pub use self::haul::{Haul, LIMITS};
pub use self::tally::Tally;

/// Some soups, and the batch that they are in if the GPU has stepped them.
type Job = (Range<u64>, Option<Arc<Stepped>>);

pub struct Search<'a> {
    haul: &'a Haul,
    rule: SmallRule,
    collector: Mutex<Collector>,
    is_stopped: AtomicBool,
    /// The soups that were counted from where the GPU left them.
    pub stepped_on_gpu: AtomicU64,
    /// Those of the last run. A small budget has room for fewer than were asked for.
    pub threads: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn chunks(all: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    all.clone().step_by(size as usize).map(move |first| first..all.end.min(first.saturating_add(size)))
}

impl<'a> Search<'a> {
    /// Carries on after the soups in `tally`.
    pub fn new(haul: &'a Haul, tally: Tally) -> Result<Self> {
        let (rule, collector) = (SmallRule::new(haul.rule, 0)?, Mutex::new(Collector::new(tally)));
        Ok(Self { haul, rule, collector, is_stopped: false.into(), stepped_on_gpu: 0.into(), threads: 0 })
    }

    pub fn into_tally(self) -> Tally {
        self.collector.into_inner().unwrap_or_else(PoisonError::into_inner).total
    }

    /// Runs the soups before number `end`. After an error, the tally is still that of all the soups up to some number.
    ///
    /// `watch` is called often, and last when the work has ended. It is given the tally, and each kind that is new with
    /// its first soup. An error from it stops the search.
    pub fn run(
        &mut self,
        end: u64,
        resources: &Resources,
        gpu: Option<Arc<Gpu>>,
        mut watch: impl FnMut(&Tally, &[(u64, Arc<str>)]) -> Result<()>,
    ) -> Result<()> {
        /// About what the tally takes for a kind, with its copy on the way to a checkpoint.
        const KIND_BYTES: u128 = 512;
        let soups = lock(&self.collector).restart()..end;
        let left = end.saturating_sub(soups.start);
        // With a GPU, half of the budget is kept for its batches.
        let room = resources.memory.free() / Searcher::bytes() / if gpu.is_some() { 2 } else { 1 };
        self.threads = (resources.threads() as u64).min(room).min(left).max(1) as usize;
        let _threads = resources.memory.reserve(self.threads as u128 * u128::from(Searcher::bytes()), "the search")?;
        let stepper = gpu.map(|gpu| SoupStepper::new(resources, gpu, &self.rule, left)).transpose()?;
        let size = (left / (8 * self.threads as u64)).clamp(1, 64);
        let (sender, stepped) = mpsc::sync_channel(stepper.as_ref().map_or(0, |it| (it.soups / size) as usize));
        let jobs: Mutex<Box<dyn Iterator<Item = Job> + Send>> = Mutex::new(match stepper {
            Some(_) => Box::new(stepped.into_iter()),
            None => Box::new(chunks(soups.clone(), size).map(|soups| (soups, None))),
        });
        self.is_stopped.store(false, Relaxed);
        let (search, jobs, mut kinds) = (&*self, &jobs, resources.memory.lease());
        std::thread::scope(|scope| {
            let (report, results) = mpsc::channel();
            let mut tasks: Vec<Box<dyn FnOnce() -> Result<()> + Send>> = Vec::new();
            tasks.extend((0..search.threads).map(|_| Box::new(|| search.work(jobs, resources)) as _));
            tasks.extend(stepper.map(|stepper| Box::new(move || search.feed(stepper, soups, size, sender)) as _));
            let mut outcome = tasks
                .into_iter()
                .try_for_each(|task| {
                    let report = report.clone();
                    std::thread::Builder::new().spawn_scoped(scope, move || report.send(task())).map(drop)
                })
                .map_err(Error::from);
            drop(report);
            loop {
                search.is_stopped.store(outcome.is_err(), Relaxed);
                let result = results.recv_timeout(Duration::from_millis(50));
                let is_over = matches!(result, Err(RecvTimeoutError::Disconnected));
                let mut collector = lock(&search.collector);
                let mut new_kinds = std::mem::take(&mut collector.new_kinds);
                new_kinds.sort_unstable();
                let has_room = kinds.cover(KIND_BYTES * collector.total.kinds.len() as u128, "the census");
                outcome = outcome.and(result.unwrap_or(Ok(()))).and(watch(&collector.total, &new_kinds)).and(has_room);
                if is_over {
                    return outcome;
                }
            }
        })
    }

    fn check(&self) -> Result<()> {
        if self.is_stopped.load(Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }

    fn work(&self, jobs: &Mutex<Box<dyn Iterator<Item = Job> + Send + '_>>, resources: &Resources) -> Result<()> {
        let mut searcher = Searcher::new(self.haul, self.rule.clone(), resources.vectors());
        let next_job = || lock(jobs).next();
        while let Some((mut soups, stepped)) = next_job() {
            let (first, mut tally, mut on_gpu) = (soups.start, Tally::default(), 0);
            let outcome: Result<()> = soups.try_for_each(|soup| {
                self.check()?;
                on_gpu += u64::from(searcher.count(soup, stepped.as_deref(), &mut tally, &|_| self.check())?);
                Ok(())
            });
            self.stepped_on_gpu.fetch_add(on_gpu, Relaxed);
            lock(&self.collector).add(first, tally);
            outcome?;
        }
        Ok(())
    }

    fn feed(&self, mut stepper: SoupStepper, soups: Range<u64>, size: u64, jobs: SyncSender<Job>) -> Result<()> {
        for batch in chunks(soups, stepper.soups) {
            let stepped = Arc::new(pollster::block_on(stepper.step(self.haul, batch.clone(), &|_| self.check()))?);
            for mut job in chunks(batch, size).map(|soups| (soups, Some(stepped.clone()))) {
                // The threads may all have stopped, so this cannot wait for one without looking.
                while let Err(mpsc::TrySendError::Full(unsent)) = jobs.try_send(job) {
                    self.check()?;
                    std::thread::sleep(Duration::from_millis(1));
                    job = unsent;
                }
            }
        }
        Ok(())
    }
}
