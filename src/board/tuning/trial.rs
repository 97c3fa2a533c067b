//! Trying one kernel shape: is it right, and how fast is it?

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::Tuning;
use crate::{
    device::Gpu,
    engine::{
        Engine, Grid,
        gpu::{GpuEngine, Options, Shape},
        pair::{self, Fault, Pair, Step},
    },
    error::Result,
    rule::Rule,
    world::{Density, Edges, Edit, Rect, Soup},
};

/// An idle card runs at a low clock until it has been busy for about this long.
pub const WARM_UP: Duration = Duration::from_millis(150);

/// With bands as large as the adapter allows, and no sleeping.
pub fn options(tuning: Tuning) -> Options {
    Options { shape: tuning.shape, sleeping: false, band_bytes: u64::MAX, slice_updates: tuning.slice_updates(false) }
}

/// Compares a shape with the reference, over more than one tile and more than one pass.
pub async fn self_test(gpu: &Arc<Gpu>, shape: Shape, edges: Edges) -> Result<Option<Fault>> {
    let grid = Grid { area: Rect::centred(251, u64::from(shape.kept_rows()) + 21), edges };
    let engine = GpuEngine::new(gpu.clone(), grid, options(Tuning::untimed(gpu, shape))).await?;
    Pair::new(Box::new(engine), grid, Rule::LIFE)?.run(&[Step::soup(grid.area, 1), Step::Jump(19)]).await
}

/// Grows a board until `shape` is too fast for it no longer. That also warms the card up.
pub async fn find_filling_side(gpu: &Arc<Gpu>, shape: Shape, budget: u64) -> Result<u64> {
    let mut side = super::filling_side(0.0, budget);
    loop {
        let wanted = super::filling_side(measure(gpu, shape, side, WARM_UP).await?, budget);
        if wanted <= side {
            return Ok(side);
        }
        side = wanted;
    }
}

/// The rate of a shape on a soup of `side`²: the best of short runs, for at least `time` and until they stop gaining.
pub async fn measure(gpu: &Arc<Gpu>, shape: Shape, side: u64, time: Duration) -> Result<f64> {
    const RUN_SECONDS: f64 = 0.025;
    let area = Rect::centred(side, side);
    let grid = Grid { area, edges: Edges::Wrap };
    let mut engine = GpuEngine::new(gpu.clone(), grid, options(Tuning::untimed(gpu, shape))).await?;
    engine.edit(&Edit::soup(area, Soup { seed: 1, density: Density::HALF })).await?;
    // Drivers finish compiling, and hand out memory, on first use.
    pair::run_for(&mut engine, Rule::LIFE, 0, 16).await?;

    let (began, mut best, mut runs_without_gain) = (Instant::now(), 0.0, 0);
    while runs_without_gain < 2 || began.elapsed() < time {
        let generations = 16 * (best * RUN_SECONDS / 16.0 / area.cells() as f64).ceil().max(1.0) as u128;
        let seconds = pair::run_for(&mut engine, Rule::LIFE, 0, generations).await?.as_secs_f64();
        // A browser's clock may be too coarse to see a short run.
        let least = if cfg!(target_family = "wasm") { 1e-3 } else { 1e-6 };
        let rate = (area.cells() * generations) as f64 / seconds.max(least);
        runs_without_gain = if rate > 1.02 * best { 0 } else { runs_without_gain + 1 };
        best = rate.max(best);
        engine.set_slice_updates(Tuning { shape, rate: best }.slice_updates(false));
    }
    Ok(best)
}
