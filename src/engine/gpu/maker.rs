//! Making a GPU engine: whether it is worth it, and with which kernel.

use std::{fmt::Display, sync::Arc, time::Duration};

use async_trait::async_trait;

use super::layout::Layout;
use super::tuning::{self, Search, Tuning, trial};
use super::{GpuEngine, Options, Shape};
use crate::device::{self, Gpu};
use crate::engine::{Engine, Maker, Resources, pair::Fault};
use crate::error::{Advice, Error, Result};
use crate::platform;
use crate::progress::{Progress, UNWATCHED};
use crate::rule::{Family, Rule};
use crate::world::{Grid, Rect};

/// Below this many cells a card spends its time starting dispatches, and tuning does not pay.
pub(super) const LARGE_BOARD: u128 = 1 << 22;

pub struct GpuMaker;

#[async_trait(?Send)]
impl Maker for GpuMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        Layout::bytes_for(area)
    }

    fn device(&self, resources: &Resources) -> String {
        resources.open_gpu().map_or("the GPU".to_owned(), |gpu| device::describe(&gpu.info))
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        let gpu = resources.computing_gpu().await?;
        let memory = resources.gpu_memory(&gpu);
        // Tuning comes before the board, and may use the same memory.
        drop(self.reserve(grid.area, &memory)?);
        let tuning = kernel_for(resources, &gpu, grid, memory.free()).await?;
        let lease = self.reserve(grid.area, &memory)?;
        let mut engine = GpuEngine::new(gpu, grid, engine_options(resources, tuning)).await?;
        *engine.lease() = lease;
        Ok(Box::new(engine))
    }
}

/// The options for a real board: those of a trial of its kernel, with the caller's choice of sleeping and of slices.
pub(super) fn engine_options(resources: &Resources, tuning: Tuning) -> Options {
    let slice_updates = tuning.slice_updates(resources.options.is_interactive);
    Options { sleeping: !resources.options.no_sleep, slice_updates, ..trial::options(tuning) }
}

/// Whether there is a real GPU, and enough to do on it.
pub async fn is_worth_using(resources: &Resources, rule: Rule, area: Rect) -> bool {
    /// Roughly the cell updates that a core does in the time that it takes to open a GPU and compile for it.
    const OPENING_COST: u128 = 100_000_000_000;
    /// The drivers and their threads reserve far more addresses than they use.
    const DRIVER_ADDRESSES: u64 = 2 << 30;
    // Roughly what a cell costs a core, in cells of Life.
    let cost = match rule.family() {
        Family::Binary(_) => 1,
        Family::Generations { .. } | Family::History(_) => 3,
        Family::Super(_) | Family::Ranged(_) | Family::Named(_) => 50,
    };
    let work = (cost * area.cells()).saturating_mul(resources.options.generations.unwrap_or(u128::MAX));
    let is_small_job = area.cells() < LARGE_BOARD || work < OPENING_COST * resources.threads() as u128;
    if is_small_job || resources.gpu_state().is_avoided {
        return false;
    }
    // Even looking for a GPU loads its drivers.
    let needed = Layout::bytes_for(area) + u128::from(Resources::DRIVER_BYTES);
    let is_memory_short = resources.options.memory.is_some() && needed > resources.memory.free().into()
        || platform::memory::address_limit().is_some_and(|limit| limit < 2 * DRIVER_ADDRESSES);
    if is_memory_short && resources.open_gpu().is_none() {
        return false;
    }
    let is_real = resources.gpu().await.is_ok_and(|gpu| device::can_compute(&gpu.adapter) && !gpu.is_software());
    if !is_real {
        resources.avoid_gpu();
    }
    is_real
}

/// The kernel for a board. No shape is used before it has been tested against the reference.
async fn kernel_for(resources: &Resources, gpu: &Arc<Gpu>, grid: Grid, budget: u64) -> Result<Tuning> {
    let known = resources.gpu_state().search.clone();
    let mut search = known.clone().unwrap_or_else(|| Search::recall(gpu));
    let is_large = grid.area.cells() >= LARGE_BOARD;
    if known.is_none() && is_large && resources.options.shape.is_none() {
        // Where the generations are not known, guess that a window runs more of them than a `Simulation` does.
        let likely = if resources.options.is_interactive { 1 << 24 } else { 1 << 16 };
        let updates = grid.area.cells().saturating_mul(resources.options.generations.unwrap_or(likely));
        let allowance = search.allowance(gpu, updates).min(resources.tuning_limit);
        resume_tuning(resources, &mut search, gpu, budget, allowance, UNWATCHED).await?;
    }
    let is_small = !is_large && search.favours_small(gpu, grid.area, resources.options.generations.unwrap_or(0));
    let tuning = search.pick(gpu, grid.area, resources.options.shape.or(is_small.then_some(Shape::SMALL)));
    // A timed shape has been tested already. The small shape is quick to test, and shows that the device still works.
    let shape = if search.timing(tuning.shape).is_some() { Shape::SMALL } else { tuning.shape };
    if resources.gpu_state().tested.contains(&shape) {
        return Ok(tuning);
    }
    if let Some(fault) = trial::self_test(gpu, shape, grid.edges).await? {
        return Err(failed_self_test(gpu, format_args!("kernel {shape}"), &fault));
    }
    resources.gpu_state().tested.push(shape);
    Ok(tuning)
}

pub(super) fn failed_self_test(gpu: &Gpu, subject: impl Display, fault: &Fault) -> Error {
    let error = Error::device(format!("{} failed its self-test with {subject}: {fault}", device::describe(&gpu.info)));
    error.advise("update its driver").or_advise(Advice::UseAnotherAdapter).or_advise(Advice::UseEngine("cpu".into()))
}

/// Keeps the timings, even if the search ends in an error.
async fn resume_tuning(
    resources: &Resources,
    search: &mut Search,
    gpu: &Arc<Gpu>,
    budget: u64,
    allowance: Duration,
    progress: Progress<'_>,
) -> Result<()> {
    let before = search.clone();
    let outcome = search.resume(gpu, budget, allowance, progress).await;
    if *search != before {
        search.remember(gpu);
    }
    if !allowance.is_zero() {
        resources.gpu_state().search = Some(search.clone());
    }
    outcome
}

/// The side of a board that fills the adapter. Tuning is finished first, unless the user has chosen a shape.
pub async fn tuned_filling_side(resources: &Resources, progress: Progress<'_>) -> Result<u64> {
    let gpu = resources.computing_gpu().await?;
    let budget = resources.gpu_memory(&gpu).free();
    if let Some(shape) = resources.options.shape {
        return trial::find_filling_side(&gpu, shape, budget).await;
    }
    let known = resources.gpu_state().search.clone();
    let mut search = known.unwrap_or_else(|| Search::recall(&gpu));
    resume_tuning(resources, &mut search, &gpu, budget, Duration::MAX, progress).await?;
    let best = search.best().unwrap_or(Tuning::untimed(&gpu, Shape::SMALL));
    match tuning::filling_side(best.rate, budget) {
        side if side <= search.side => Ok(side),
        // The user has tuned on a small board, whose rate is no guide.
        _ => trial::find_filling_side(&gpu, best.shape, budget).await,
    }
}
