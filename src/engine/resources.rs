//! What an engine may use: threads, a GPU and memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fearless_simd::Level;

use super::Workers;
use super::gpu::{Shape, tuning::Search};
use crate::device::{self, Gpu};
use crate::error::{Advice, Error, Result};
use crate::memory::{Lease, Ledger};
use crate::platform;
use crate::rule::Rule;
use crate::text::excerpt;
use crate::world::Edges;

#[derive(Clone, Debug, Default)]
pub struct ResourceOptions {
    pub threads: Option<usize>,
    pub adapter: Option<String>,
    /// Which of several equally good adapters to take.
    pub adapter_turn: usize,
    pub memory: Option<u64>,
    /// How many processes on this host share the default budget, if more than one.
    pub memory_sharers: u64,
    pub no_sleep: bool,
    pub shape: Option<Shape>,
    pub vectors: Option<Level>,
    /// Whether a window shares the GPU, and a user is waiting on each slice of work.
    pub is_interactive: bool,
    /// How many generations the board will run, if that is known. A short run is not worth opening a GPU for.
    pub generations: Option<u128>,
}

#[derive(Default)]
pub(super) struct GpuState {
    gpu: Option<Arc<Gpu>>,
    /// The shapes that have passed their self-test on this device.
    pub tested: Vec<Shape>,
    /// The same for the kernels of other families and grids.
    pub tested_rules: Vec<(Rule, Shape, Edges, bool)>,
    /// The timings of the kernel shapes, once a board has waited for them. Later boards do not wait again.
    pub search: Option<Search>,
    /// Set once `auto` has found no GPU worth using, or a GPU has failed.
    pub is_avoided: bool,
    /// The budget of a card that has memory of its own.
    card_memory: Option<Ledger>,
    /// The graphics drivers' share of the budget, once they are loaded.
    drivers: Option<Lease>,
}

/// Clones share the threads, the GPU and the memory.
#[derive(Clone)]
pub struct Resources {
    pub options: ResourceOptions,
    pub memory: Ledger,
    /// The longest that a new board may wait for tuning, however long its job is.
    pub(super) tuning_limit: Duration,
    pub workers: Workers,
    gpu_state: Arc<Mutex<GpuState>>,
}

impl Resources {
    /// About the memory that the graphics drivers and the shader compiler take.
    pub(super) const DRIVER_BYTES: u64 = 128 << 20;
    const SHORT_TUNING: Duration = Duration::from_secs(1);

    pub fn new(options: ResourceOptions) -> Self {
        let memory = Ledger::new(
            options.memory.unwrap_or_else(|| platform::memory::default_budget() / options.memory_sharers.max(1)),
        );
        let is_open_ended = options.is_interactive || options.generations.is_none();
        let tuning_limit = if is_open_ended { Self::SHORT_TUNING } else { Duration::MAX };
        Self { workers: Workers::new(options.threads), options, memory, tuning_limit, gpu_state: Arc::default() }
    }

    /// Resources with a budget of their own. They share these ones' threads and GPU, unless `options` choose others.
    #[cfg(feature = "python")]
    pub fn sibling(&self, options: ResourceOptions, default_budget: u64) -> Self {
        let is_own_gpu = options.adapter.is_some() || options.memory.is_some();
        Self {
            memory: Ledger::new(options.memory.unwrap_or(default_budget)),
            workers: options.threads.map_or_else(|| self.workers.clone(), |threads| Workers::new(Some(threads))),
            gpu_state: if is_own_gpu { Arc::default() } else { self.gpu_state.clone() },
            tuning_limit: self.tuning_limit,
            options,
        }
    }

    /// Resources for a grid that may not last for the whole job, and so should not wait long for tuning.
    pub fn with_short_tuning(&self) -> Self {
        Self { tuning_limit: Self::SHORT_TUNING, ..self.clone() }
    }

    pub fn with_threads(&self, threads: usize) -> Self {
        Self { workers: Workers::new(Some(threads)), ..self.clone() }
    }

    pub fn threads(&self) -> usize {
        self.workers.threads
    }

    pub fn vectors(&self) -> Level {
        self.options.vectors.unwrap_or_else(Level::new)
    }

    /// How long to step before reporting progress and checking for signals and commands.
    pub fn step_time(&self) -> Duration {
        Duration::from_millis(if self.options.is_interactive { 10 } else { 100 })
    }

    pub(super) fn gpu_state(&self) -> MutexGuard<'_, GpuState> {
        self.gpu_state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Uses a device that is already open, or with `None` opens a new one when it is next needed.
    pub fn set_gpu(&self, gpu: Option<Arc<Gpu>>) {
        let mut state = self.gpu_state();
        (state.gpu, state.tested, state.tested_rules) = (gpu, Vec::new(), Vec::new());
    }

    /// The default budget already leaves room for the drivers. From one that the user set, they take up to half.
    fn driver_share(&self) -> u64 {
        self.options.memory.map_or(0, |budget| Self::DRIVER_BYTES.min(budget / 2))
    }

    /// Takes the drivers' share from the budget. Call this before they are loaded.
    pub fn make_room_for_drivers(&self) {
        self.gpu_state().drivers.get_or_insert_with(|| self.memory.lease()).settle(self.driver_share());
    }

    /// Keeps `auto` on the CPU from now on.
    pub fn avoid_gpu(&self) {
        self.gpu_state().is_avoided = true;
    }

    pub fn open_gpu(&self) -> Option<Arc<Gpu>> {
        self.gpu_state().gpu.clone()
    }

    pub async fn gpu(&self) -> Result<Arc<Gpu>> {
        device::check_not_forked()?;
        if let Some(gpu) = self.open_gpu() {
            return Ok(gpu);
        }
        self.make_room_for_drivers();
        let instance = device::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        let ResourceOptions { adapter, adapter_turn, .. } = &self.options;
        let gpu = Gpu::open(device::choose(&instance, adapter.as_deref(), *adapter_turn, None).await?).await?;
        self.set_gpu(Some(gpu.clone()));
        Ok(gpu)
    }

    pub async fn computing_gpu(&self) -> Result<Arc<Gpu>> {
        let gpu = self.gpu().await?;
        if !device::can_compute(&gpu.adapter) {
            return Err(Error::device(format!("{} has no compute shaders", gpu.info.name))
                .advise(Advice::UseEngine("cpu".into())));
        }
        Ok(gpu)
    }

    /// The thread count and the vector instructions, in words.
    pub fn describe_cpu(&self, threads: usize) -> String {
        let is_chosen = |level: &Level| std::mem::discriminant(level) == std::mem::discriminant(&self.vectors());
        let vectors =
            vector_levels().into_iter().find(|(_, level)| is_chosen(level)).map_or("sse4.2", |(name, _)| name);
        format!("CPU, {threads} thread{}, {vectors}", if threads == 1 { "" } else { "s" })
    }

    /// The budget for boards on an adapter. Unless the user set one, a tenth of a card is left for the desktop.
    pub fn gpu_budget(&self, adapter: &wgpu::Adapter) -> u64 {
        self.card_budget(adapter).unwrap_or(self.memory.budget() - self.driver_share())
    }

    fn card_budget(&self, adapter: &wgpu::Adapter) -> Option<u64> {
        device::dedicated_memory(adapter).filter(|_| self.options.memory.is_none()).map(|bytes| bytes / 10 * 9)
    }

    /// The ledger that boards on this GPU take their memory from.
    pub fn gpu_memory(&self, gpu: &Gpu) -> Ledger {
        let Some(budget) = self.card_budget(&gpu.adapter) else { return self.memory.clone() };
        self.gpu_state().card_memory.get_or_insert_with(|| Ledger::new(budget)).clone()
    }
}

/// The one of [`vector_levels`] that has this name, in either case.
pub fn vector_level(name: &str) -> Result<Level> {
    let (names, levels): (Vec<&str>, Vec<Level>) = vector_levels().into_iter().unzip();
    let missing = || Error::input(format!("the processor has {}, but no {}", names.join(", "), excerpt(name)));
    names.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| levels[index]).ok_or_else(missing)
}

/// The vector instruction sets that this machine has, from the widest, each with its name.
pub fn vector_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let vector = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let vector =
        [(if cfg!(target_arch = "aarch64") { "neon" } else { "simd128" }, (!best.is_fallback()).then_some(best))];
    let vector = vector.into_iter().filter_map(|(name, level)| Some((name, level?)));
    vector.chain([("portable", Level::fallback())]).collect()
}
