//! Trying one kernel shape: is it right, and how fast is it?

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{Search, Tuning, filling_side, offered, wanted_side};
use crate::device::Gpu;
use crate::engine::Engine;
use crate::engine::gpu::{GpuEngine, Options, Shape};
use crate::engine::pair::{self, Fault, Pair, Step};
use crate::error::{ErrorKind, Result};
use crate::platform;
use crate::progress::Progress;
use crate::rule::{Family, Rule};
use crate::world::{Bitmap, Density, Edges, Edit, Grid, Point, Rect, Soup};

/// An idle card runs at a low clock until it has been busy for about this long.
const WARM_UP: Duration = Duration::from_millis(150);

/// The options for a trial: bands as large as the adapter allows, and no sleeping.
pub fn options(tuning: Tuning) -> Options {
    Options { shape: tuning.shape, sleeping: false, band_bytes: u64::MAX, slice_updates: tuning.slice_updates(false) }
}

/// Compares a shape with the reference, over more than one tile and more than one pass.
pub async fn self_test(gpu: &Arc<Gpu>, shape: Shape, edges: Edges) -> Result<Option<Fault>> {
    let grid = Grid::new(Rect::centred(251, u64::from(shape.kept_rows()) + 21), edges);
    let engine = GpuEngine::new(gpu.clone(), grid, options(Tuning::untimed(gpu, shape))).await?;
    Pair::new(Box::new(engine), grid, Rule::LIFE)?.run(&[Step::soup(grid.area, 1), Step::Jump(19)]).await
}

/// Compares the kernels for a rule and a kind of grid with the reference, on a small board with the same edges.
pub async fn test_rule(gpu: &Arc<Gpu>, shape: Shape, like: Grid, rule: Rule) -> Result<Option<Fault>> {
    let (area, generations) = match rule.family() {
        // The reference takes each run of each cell in turn.
        Family::Ranged(ranged) => {
            let cells = (4_000_000 / ranged.runs[0].len().max(1) as u64).clamp(33, 251 * 40);
            (Rect::centred(cells.min(251), cells.div_ceil(251)), 2)
        }
        _ if !like.is_plain() => (Rect::centred(230, 230), 3),
        _ => (Rect::centred(251, u64::from(shape.kept_rows()) + 21), 19),
    };
    let grid = Grid { area, edges: like.edges, shift: Point::new(like.shift.x.signum(), like.shift.y.signum()) };
    let engine = GpuEngine::for_rule(gpu.clone(), grid, rule, options(Tuning::untimed(gpu, shape))).await?;
    Pair::new(Box::new(engine), grid, rule)?.run(&[state_soup(area, rule, 1), Step::Jump(generations)]).await
}

/// Adds cells in all of a rule's states. Half are in state 1, since under most rules only those are neighbours.
pub fn state_soup(area: Rect, rule: Rule, seed: u64) -> Step {
    let (soup, mut bitmap) = (Soup { seed, density: Density::HALF }, Bitmap::new(area));
    for y in 0..area.height as u32 {
        let state = |x: u32| match soup.word(x, y).to_le_bytes() {
            [0..128, ..] => 0,
            [128..192, ..] => 1,
            [_, any, ..] => (u16::from(any) % rule.states()) as u8,
        };
        let states: Vec<u8> = (0..area.width as u32).map(state).collect();
        bitmap.add_states(area.origin() + Point::new(0, y.into()), &states);
    }
    Step::Edit(Edit::add(bitmap))
}

/// Grows a board until it fills the adapter at the rate of `shape`. That also warms the card up.
pub async fn find_filling_side(gpu: &Arc<Gpu>, shape: Shape, budget: u64) -> Result<u64> {
    let mut side = filling_side(0.0, budget);
    loop {
        let wanted = filling_side(measure(gpu, shape, side, WARM_UP).await?, budget);
        if wanted <= side {
            return Ok(side);
        }
        side = wanted;
    }
}

/// A shape's rate on a soup of `side`²: the best of short runs, for at least `time` and until the rate stops rising.
pub async fn measure(gpu: &Arc<Gpu>, shape: Shape, side: u64, time: Duration) -> Result<f64> {
    const RUN_SECONDS: f64 = 0.025;
    let area = Rect::centred(side, side);
    let grid = Grid::new(area, Edges::Wrap);
    let mut engine = GpuEngine::new(gpu.clone(), grid, options(Tuning::untimed(gpu, shape))).await?;
    engine.edit(&Edit::soup(area, Soup { seed: 1, density: Density::HALF })).await?;
    // Drivers finish compiling, and hand out memory, on first use.
    pair::run_for(&mut engine, Rule::LIFE, 0, 16).await?;

    let (began, mut best, mut runs_without_gain) = (Instant::now(), 0.0, 0);
    while runs_without_gain < 2 || began.elapsed() < time {
        let generations = 16 * (best * RUN_SECONDS / 16.0 / area.cells() as f64).ceil().max(1.0) as u128;
        let seconds = pair::run_for(&mut engine, Rule::LIFE, 0, generations).await?.as_secs_f64();
        let rate = (area.cells() * generations) as f64 / seconds.max(platform::gpu::CLOCK_STEP);
        runs_without_gain = if rate > 1.02 * best { 0 } else { runs_without_gain + 1 };
        best = rate.max(best);
        engine.grid.slice_updates = Tuning { shape, rate: best }.slice_updates(false);
    }
    Ok(best)
}

impl Search {
    /// Times the shapes that are still missing, and begins none after `time`.
    pub async fn resume(&mut self, gpu: &Arc<Gpu>, budget: u64, time: Duration, progress: Progress<'_>) -> Result<()> {
        let (began, shapes, mut is_warm) = (Instant::now(), offered(gpu), false);
        while !self.is_finished() {
            // The first shape's rate says how large the board must be. Timings on a smaller board are of no use.
            let guess = shapes.iter().find_map(|&shape| self.timing(shape)).map_or(0.0, |first| first.rate);
            let (wanted, side) = (wanted_side(guess), filling_side(guess, budget));
            let is_larger = side > self.side;
            let needs_timing = |&shape: &Shape| self.rate_of(shape).is_none_or(|rate| is_larger && rate > 0.0);
            let Some(shape) = shapes.iter().copied().find(needs_timing) else {
                self.shape = self.best().filter(|_| self.side >= wanted).map(|best| best.shape.to_string());
                break;
            };
            if began.elapsed() >= time || side < 2048 || side < wanted.min(self.side) {
                break;
            }
            progress(self.rates.len() as f64 / shapes.len() as f64)?;
            let side = side.max(self.side);
            let warm_up = if std::mem::replace(&mut is_warm, true) { Duration::ZERO } else { WARM_UP };
            let rate = match self_test(gpu, shape, Edges::Wrap).await? {
                None => measure(gpu, shape, side, warm_up).await,
                Some(fault) => {
                    log::warn!("kernel {shape} is not used: {fault}");
                    Ok(0.0)
                }
            };
            // Another program may hold the card's memory for now.
            if rate.as_ref().is_err_and(|error| error.kind() == ErrorKind::Memory) {
                break;
            }
            self.rates.retain(|_, &mut rate| !is_larger || rate == 0.0);
            self.rates.insert(shape.to_string(), rate?);
            self.side = side;
        }
        Ok(())
    }
}
