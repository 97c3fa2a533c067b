//! Compares an adapter with the reference engine, and times it, for `teralife check`.

mod families;
mod scripts;

use std::{sync::Arc, time::Duration};

use self::scripts::Script;
use crate::device::Gpu;
use crate::engine::gpu::tuning::{self, Search, Tuning, trial};
use crate::engine::gpu::{GpuEngine, Options, Shape};
use crate::engine::pair::{self, Fault, Pair, Step, Symptom};
use crate::engine::{Engine, EngineKind, Resources};
use crate::error::Result;
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Density, Detail, Edges, Edit, Grid, Rect, Soup};

pub struct Test {
    pub name: String,
    /// `None` is the CPU engine, which is tested because it stands in for the reference on the largest board.
    pub shape: Option<Shape>,
    pub area: Rect,
    pub fault: Option<Fault>,
}

/// The largest torus, as the fastest shape stepped it.
#[derive(Clone, Copy)]
pub struct Torus {
    pub side: u64,
    pub bands: usize,
    pub dispatches_per_pass: u64,
}

/// A run of the check. Its results so far remain even if the device fails before the end.
pub struct Check<'a> {
    pub resources: &'a Resources,
    pub gpu: Arc<Gpu>,
    on_test: &'a dyn Fn(&Test) -> Result<()>,
    pub tests: Vec<Test>,
    /// The side of the board that the shapes were timed on, and their rates.
    pub side: u64,
    pub timings: Vec<Tuning>,
    pub torus: Option<Torus>,
}

impl<'a> Check<'a> {
    pub fn new(resources: &'a Resources, gpu: Arc<Gpu>, on_test: &'a dyn Fn(&Test) -> Result<()>) -> Self {
        Self { resources, gpu, on_test, tests: Vec::new(), side: 0, timings: Vec::new(), torus: None }
    }

    pub fn best(&self) -> Option<Tuning> {
        self.timings.iter().copied().max_by(|a, b| a.rate.total_cmp(&b.rate))
    }

    pub fn agrees(&self) -> bool {
        self.tests.iter().all(|test| test.fault.is_none())
    }

    fn budget(&self) -> u64 {
        self.resources.gpu_memory(&self.gpu).free()
    }

    pub async fn run(&mut self, progress: Progress<'_>) -> Result<()> {
        /// Enough for the reference engine on the tallest of the small boards.
        const LEAST_MEMORY: u128 = 16 << 20;
        drop(self.resources.memory.reserve(LEAST_MEMORY, "the check")?);
        let only = self.resources.options.shape;
        let shapes = only.map_or_else(|| tuning::offered(&self.gpu), |shape| vec![shape]);
        for (index, &shape) in shapes.iter().enumerate() {
            self.run_scripts(scripts::for_shape(shape)?, &|_| progress(0.4 * index as f64 / shapes.len() as f64))
                .await?;
        }
        self.time(&shapes, &|done| progress(0.4 + 0.15 * done)).await?;
        let Some(best) = self.best() else { return Ok(()) };
        self.run_scripts(scripts::for_best_shape(best.shape)?, &|done| progress(0.55 + 0.1 * done)).await?;
        self.run_scripts(families::scripts(&self.gpu, only)?, &|done| progress(0.65 + 0.15 * done)).await?;
        self.run_largest_torus(best, &|done| progress(0.8 + 0.2 * done)).await?;
        if only.is_none() && self.agrees() && self.side >= tuning::wanted_side(best.rate) {
            Search::settled(self.side, &self.timings).remember(&self.gpu);
        }
        Ok(())
    }

    fn record(&mut self, test: Test) -> Result<()> {
        let shown = (self.on_test)(&test);
        self.tests.push(test);
        shown
    }

    async fn run_scripts(&mut self, scripts: Vec<Script>, progress: Progress<'_>) -> Result<()> {
        let count = scripts.len() as f64;
        for (index, Script { name, grid, rule, options, steps }) in scripts.into_iter().enumerate() {
            progress(index as f64 / count)?;
            self.gpu.inject_fault(self.tests.len() as u128);
            let engine = GpuEngine::for_rule(self.gpu.clone(), grid, rule, options).await?;
            let fault = Pair::new(Box::new(engine), grid, rule)?.run(&steps).await?;
            self.record(Test { name, shape: Some(options.shape), area: grid.area, fault })?;
        }
        Ok(())
    }

    /// Times those of `shapes` that have been right so far.
    async fn time(&mut self, shapes: &[Shape], progress: Progress<'_>) -> Result<()> {
        let is_right =
            |shape: &Shape| !self.tests.iter().any(|test| test.shape == Some(*shape) && test.fault.is_some());
        let shapes: Vec<Shape> = shapes.iter().copied().filter(is_right).collect();
        let Some(&first) = shapes.first() else { return Ok(()) };
        self.side = trial::find_filling_side(&self.gpu, first, self.budget()).await?;
        for (index, &shape) in shapes.iter().enumerate() {
            progress(index as f64 / shapes.len() as f64)?;
            let rate = trial::measure(&self.gpu, shape, self.side, Duration::from_millis(400)).await?;
            self.timings.push(Tuning { shape, rate });
        }
        Ok(())
    }

    /// Twice the side that the shapes were timed on, halved until the GPU's board and the CPU's both fit in memory, and
    /// one pass over the board fits in one slice of GPU work.
    fn largest_side(&self, best: Tuning) -> u64 {
        let fits = |side: &u64| {
            let area = Rect::centred(*side, *side);
            // Comparing the engines holds a few copies of a chunk of the board at once.
            let on_cpu = EngineKind::Cpu.maker().bytes_for(area) + (area.cells() / 2).min(32 << 20);
            let lease = self.resources.memory.reserve(on_cpu, "the check");
            lease.is_ok()
                && EngineKind::Gpu.maker().bytes_for(area) <= self.budget().into()
                && 20 * area.cells() <= best.slice_updates(false).into()
        };
        (0..8).map(|halvings| (2 * self.side) >> halvings).find(fits).unwrap_or(256)
    }

    /// Some faults show only when the whole card is busy, or buffers are huge. The reference is too slow for such a
    /// board, so the CPU engine stands in, after it has itself been compared with the reference.
    async fn run_largest_torus(&mut self, best: Tuning, progress: Progress<'_>) -> Result<()> {
        const PASSES: u64 = 2;
        const GENERATIONS: u128 = 16 * PASSES as u128;
        let on_cpu = async |grid: Grid| EngineKind::Cpu.maker().bounded(self.resources, grid).await;
        let grid = Grid::new(Rect::centred(1931, 531), Edges::Wrap);
        let steps = [Step::soup(grid.area, 5), Step::Jump(GENERATIONS as u32)];
        let fault = Pair::new(on_cpu(grid).await?, grid, Rule::LIFE)?.run(&steps).await?;
        let cpu_test = Test { name: "torus".to_owned(), shape: None, area: grid.area, fault };

        let side = self.largest_side(best);
        let grid = Grid::new(Rect::centred(side, side), Edges::Wrap);
        let (soup, mut cpu) = (Edit::soup(grid.area, Soup { seed: 6, density: Density::HALF }), on_cpu(grid).await?);
        self.record(cpu_test)?;
        cpu.edit(&soup).await?;
        pair::run_for(&mut *cpu, Rule::LIFE, 0, GENERATIONS).await?;
        let right = cpu.census(Detail::Full).await?;

        for (index, Tuning { shape, .. }) in self.timings.clone().into_iter().enumerate() {
            progress(index as f64 / self.timings.len() as f64)?;
            let options = Options { shape, sleeping: true, ..trial::options(best) };
            let mut engine = GpuEngine::new(self.gpu.clone(), grid, options).await?;
            engine.edit(&soup).await?;
            let (before, bands) = engine.dispatches_and_bands();
            pair::run_for(&mut engine, Rule::LIFE, 0, GENERATIONS).await?;
            if shape == best.shape {
                let dispatches_per_pass = (engine.dispatches_and_bands().0 - before).div_ceil(PASSES);
                self.torus = Some(Torus { side, bands, dispatches_per_pass });
            }
            // The digest covers every cell, so a shape other than the best is read back only to locate a fault.
            let is_miscounted = engine.census(Detail::Full).await? != right;
            let mut symptom = is_miscounted.then_some(Symptom::Counts);
            if is_miscounted || shape == best.shape {
                symptom = pair::wrong_cell(&mut engine, &mut *cpu, grid.area).await?.or(symptom);
            }
            let fault = symptom.map(|symptom| Fault { generation: GENERATIONS, symptom });
            self.record(Test { name: "largest torus".to_owned(), shape: Some(shape), area: grid.area, fault })?;
        }
        Ok(())
    }
}
