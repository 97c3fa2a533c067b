//! The timings so far, and the choice of a shape from them.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use crate::device::{self, Gpu};
use crate::engine::gpu::{Shape, band_bytes, layout::Layout};
use crate::engine::largest_square;
use crate::world::Rect;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub shape: Shape,
    /// Cell updates a second with every tile awake. It sizes the slices of work.
    pub rate: f64,
}

impl Tuning {
    /// Guesses a low rate for the kind of adapter, so that slices err on the short side.
    pub fn untimed(gpu: &Gpu, shape: Shape) -> Self {
        Self { shape, rate: usual_rates(gpu)[0] }
    }

    /// The work in one submission. A frame waits for two slices at most. With no window, longer slices are cheaper.
    pub fn slice_updates(self, is_interactive: bool) -> u64 {
        (self.rate * if is_interactive { 0.002 } else { 0.04 }) as u64
    }
}

/// A low and a high guess at the rate of an adapter of this kind.
fn usual_rates(gpu: &Gpu) -> [f64; 2] {
    match gpu.info.device_type {
        _ if gpu.is_software() => [5e9, 50e9],
        wgpu::DeviceType::DiscreteGpu => [500e9, 20e12],
        _ => [100e9, 2e12],
    }
}

/// The shapes worth timing on an adapter, the most promising first.
pub fn offered(gpu: &Gpu) -> Vec<Shape> {
    Shape::all().filter(|shape| shape.vendors().contains(&device::vendor(&gpu.info))).collect()
}

/// The side of a board that fills an adapter of this rate.
///
/// A pass over that board takes a millisecond or more, so starting the pass and draining its last tiles hardly count.
pub fn wanted_side(rate: f64) -> u64 {
    const PASS_SECONDS: f64 = 0.001;
    ((rate * PASS_SECONDS / 16.0).sqrt() as u64).next_power_of_two().clamp(2048, 65536)
}

/// [`wanted_side`], or the largest power of two that fits in `budget` if that is less.
pub fn filling_side(rate: f64, budget: u64) -> u64 {
    wanted_side(rate).min(1 << largest_square(budget, Layout::bytes_for).max(1).ilog2())
}

/// How far a search has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// The side of the board that the shapes were timed on.
    pub side: u64,
    /// Cell updates a second, by shape. A shape that gave wrong cells has 0.
    pub(super) rates: BTreeMap<String, f64>,
    /// The answer, once every shape has been timed on a board that is large enough.
    pub(super) shape: Option<String>,
}

impl Search {
    /// Timings that the user asked for, which stand as the answer whatever the size of their board.
    #[cfg(not(target_family = "wasm"))]
    pub fn settled(side: u64, timings: &[Tuning]) -> Self {
        let rates = timings.iter().map(|tuning| (tuning.shape.to_string(), tuning.rate)).collect();
        let search = Self { side, rates, shape: None };
        Self { shape: search.best().map(|best| best.shape.to_string()), ..search }
    }

    pub fn is_finished(&self) -> bool {
        self.shape.is_some()
    }

    pub fn rate_of(&self, shape: Shape) -> Option<f64> {
        self.rates.get(&shape.to_string()).copied()
    }

    /// `None` unless the shape has been timed, and gave the right cells.
    pub fn timing(&self, shape: Shape) -> Option<Tuning> {
        self.rate_of(shape).filter(|&rate| rate > 0.0).map(|rate| Tuning { shape, rate })
    }

    /// The fastest so far.
    pub fn best(&self) -> Option<Tuning> {
        Shape::all().filter_map(|shape| self.timing(shape)).max_by(|a, b| a.rate.total_cmp(&b.rate))
    }

    /// The fastest shape whose tile fits in a band and is not mostly off `area`. `chosen` wins if it fits.
    pub fn pick(&self, gpu: &Gpu, area: Rect, chosen: Option<Shape>) -> Tuning {
        let fits = |shape: &Shape| band_bytes(area.width, *shape, 1) <= gpu.largest_binding();
        // Shapes that have not been timed come last, the most promising first.
        let timed = Shape::all().filter(|&shape| self.rate_of(shape).is_some());
        let mut ranking: Vec<Shape> = timed.chain(offered(gpu)).collect();
        ranking.retain(|&shape| self.rate_of(shape) != Some(0.0) && u64::from(shape.kept_rows()) <= 2 * area.height);
        ranking.sort_by(|&a, &b| self.rate_of(b).unwrap_or(0.0).total_cmp(&self.rate_of(a).unwrap_or(0.0)));
        let shape = chosen.into_iter().chain(ranking).find(fits).unwrap_or(Shape::SMALL);
        self.timing(shape).unwrap_or(Tuning::untimed(gpu, shape))
    }

    /// How long so many cell updates take, at the least.
    fn seconds_for(&self, gpu: &Gpu, updates: u128) -> f64 {
        updates as f64 / self.best().map_or(usual_rates(gpu)[1], |best| best.rate)
    }

    /// Whether a small board is better off with [`Shape::SMALL`]: either the job is too short to pay for compiling
    /// another, or a pass leaves most of the card idle, and short tiles keep more of the card busy.
    pub fn favours_small(&self, gpu: &Gpu, area: Rect, generations: u128) -> bool {
        self.seconds_for(gpu, area.cells().saturating_mul(generations)) < 0.5
            || self.seconds_for(gpu, 16 * area.cells()) < 10e-6
    }

    /// How long a job of so many cell updates may wait for the search: a twentieth of its own time, or not at all.
    pub fn allowance(&self, gpu: &Gpu, updates: u128) -> Duration {
        let seconds = (self.seconds_for(gpu, updates) / 20.0).min(3600.0);
        Duration::from_secs_f64(if seconds < 0.5 { 0.0 } else { seconds })
    }
}
