//! Runs Catagolue's soups to their ends, on all cores and the GPU, and counts what they leave.
//!
//! Each thread takes a few soups at a time. With a GPU, one more thread has it step whole batches first, so that the
//! others have little left to do but to name the objects.

pub mod checkpoint;
mod gpu;
mod growth;
mod haul;
mod queue;
mod searcher;
mod stepped;
mod tally;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use self::gpu::SoupStepper;
use self::queue::{Job, Queue, lock};
use self::searcher::Searcher;
use self::tally::Collector;
use super::objects::SmallRule;
use crate::device::Gpu;
use crate::engine::Resources;
use crate::error::{Error, Result};

pub use self::haul::{Haul, LIMITS};
pub use self::tally::Tally;

/// What steps the soups.
#[derive(Clone)]
pub enum Steppers {
    Threads,
    /// The threads only finish the GPU's soups.
    Gpu(Arc<Gpu>),
    /// The threads also begin soups whenever the GPU has none for them, so a slow GPU cannot hold them up.
    Both(Arc<Gpu>),
}

impl Steppers {
    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        if let Self::Gpu(gpu) | Self::Both(gpu) = self { Some(gpu) } else { None }
    }
}

pub struct Search<'a> {
    haul: &'a Haul,
    rule: SmallRule,
    collector: Mutex<Collector>,
    is_stopped: AtomicBool,
    /// The soups that the GPU had stepped, and a thread had to run again from the start.
    pub hard_cases: AtomicU64,
    /// The threads that the last run used. A small budget has room for fewer than were asked for.
    pub threads: usize,
}

impl<'a> Search<'a> {
    /// Carries on after the soups in `tally`.
    pub fn new(haul: &'a Haul, tally: Tally) -> Result<Self> {
        let (rule, collector) = (SmallRule::new(haul.rule, 0)?, Mutex::new(Collector::new(tally)));
        Ok(Self { haul, rule, collector, is_stopped: false.into(), hard_cases: 0.into(), threads: 0 })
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
        steppers: &Steppers,
        mut watch: impl FnMut(&Tally, &[(u64, Arc<str>)]) -> Result<()>,
    ) -> Result<()> {
        /// About what the tally takes for a kind, with its copy on the way to a checkpoint.
        const KIND_BYTES: u128 = 512;
        let soups = lock(&self.collector).restart()..end;
        let left = end.saturating_sub(soups.start);
        // With a GPU, half of the budget is kept for its batches.
        let room = resources.memory.free() / Searcher::bytes() / if steppers.gpu().is_some() { 2 } else { 1 };
        self.threads = (resources.threads() as u64).min(room).min(left).max(1) as usize;
        let _threads = resources.memory.reserve(self.threads as u128 * u128::from(Searcher::bytes()), "the search")?;
        let stepper =
            steppers.gpu().map(|gpu| SoupStepper::new(resources, gpu.clone(), &self.rule, left)).transpose()?;
        let job_size = (left / (8 * self.threads as u64)).clamp(1, 64);
        let (sender, stepped) = mpsc::sync_channel(stepper.as_ref().map_or(0, |it| (it.soups / job_size) as usize));
        let (feeder, threads_take_fresh) = (stepper.zip(Some(sender)), !matches!(steppers, Steppers::Gpu(_)));
        let queue = &Queue { fresh: soups.into(), stepped: stepped.into(), job_size, threads_take_fresh };
        self.is_stopped.store(false, Relaxed);
        let (search, mut kinds) = (&*self, resources.memory.lease());
        std::thread::scope(|scope| {
            let (report, results) = mpsc::channel();
            let mut tasks: Vec<Box<dyn FnOnce() -> Result<()> + Send>> = Vec::new();
            tasks.extend((0..search.threads).map(|_| Box::new(|| search.work(queue, resources)) as _));
            tasks.extend(feeder.map(|feeder| Box::new(move || search.feed(queue, feeder)) as _));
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

    fn work(&self, queue: &Queue, resources: &Resources) -> Result<()> {
        let mut searcher = Searcher::new(self.haul, self.rule.clone(), resources.vectors());
        while let Some((mut soups, stepped)) = queue.next_job() {
            let (first, mut tally, mut hard_cases) = (soups.start, Tally::default(), 0);
            let outcome: Result<()> = soups.try_for_each(|soup| {
                self.check()?;
                let has_carried_on = searcher.count(soup, stepped.as_deref(), &mut tally, &|_| self.check())?;
                hard_cases += u64::from(stepped.is_some() && !has_carried_on);
                Ok(())
            });
            self.hard_cases.fetch_add(hard_cases, Relaxed);
            lock(&self.collector).add(first, tally);
            outcome?;
        }
        Ok(())
    }

    fn feed(&self, queue: &Queue, (mut stepper, jobs): (SoupStepper, SyncSender<Job>)) -> Result<()> {
        while let Some(batch) = queue.take_fresh(stepper.soups) {
            let stepped = Arc::new(pollster::block_on(stepper.step(self.haul, batch.clone(), &|_| self.check()))?);
            for first in batch.clone().step_by(queue.job_size as usize) {
                let mut job = (first..batch.end.min(first + queue.job_size), Some(stepped.clone()));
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
