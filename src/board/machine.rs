//! What a board may use: threads, a GPU and memory. Dense engines are chosen and made here.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use fearless_simd::Level;

use super::{
    EngineKind,
    tuning::{self, Search, Tuning, trial},
};
use crate::{
    device::{self, Gpu},
    engine::{
        Engine, Grid,
        cpu::{self, Cpu, Workers},
        gpu::{self, GpuEngine, Shape},
        reference::Reference,
    },
    error::{Error, Result},
    memory::{self, Lease, Ledger},
    progress::{Progress, UNWATCHED},
    world::{Edges, Rect},
};

#[derive(Clone, Debug, Default)]
pub struct MachineOptions {
    pub threads: Option<usize>,
    pub adapter: Option<String>,
    /// Which of several equal adapters to take.
    pub adapter_turn: usize,
    pub memory: Option<u64>,
    /// How many processes on this host share the default budget, if more than one.
    pub memory_sharers: u64,
    pub no_sleep: bool,
    pub shape: Option<Shape>,
    pub vectors: Option<Level>,
    /// Whether a window shares the GPU, and a user is waiting on each slice of work.
    pub is_interactive: bool,
    /// How far the board will run, if that is known. A short run is not worth opening a GPU for.
    pub generations: Option<u128>,
}

#[derive(Default)]
struct GpuSlot {
    gpu: Option<Arc<Gpu>>,
    /// The shapes that have passed their self-test on this device.
    tested: Vec<Shape>,
    /// Once a board has asked for it. Later boards do not wait for it again.
    search: Option<Search>,
    /// Set once `auto` has found no GPU worth using, or has been let down by one.
    is_shunned: bool,
    /// For a card that has memory of its own.
    card_memory: Option<Ledger>,
    /// Once the machine has loaded the drivers itself. A window does so before there is one.
    drivers: Option<Lease>,
}

/// Clones share the threads, the GPU and the memory.
#[derive(Clone)]
pub struct Machine {
    pub options: MachineOptions,
    pub memory: Ledger,
    /// The longest that a new board may wait for tuning, however long its job is.
    patience: Duration,
    workers: Workers,
    slot: Arc<Mutex<GpuSlot>>,
}

impl Machine {
    /// Below this many cells a card spends its time starting dispatches, and tuning does not pay.
    const LARGE_BOARD: u128 = 1 << 22;
    /// About what loading the graphics drivers and compiling shaders takes.
    const DRIVER_BYTES: u64 = 128 << 20;
    /// They and their threads reserve far more than they use.
    const DRIVER_ADDRESSES: u64 = 2 << 30;
    const SHORT_WAIT: Duration = Duration::from_secs(1);

    pub fn new(options: MachineOptions) -> Self {
        let memory =
            Ledger::new(options.memory.unwrap_or_else(|| memory::default_budget() / options.memory_sharers.max(1)));
        let is_open_ended = options.is_interactive || options.generations.is_none();
        let patience = if is_open_ended { Self::SHORT_WAIT } else { Duration::MAX };
        Self { workers: Workers::new(options.threads), options, memory, patience, slot: Arc::default() }
    }

    /// For a board that may not last for the whole job.
    pub fn impatient(&self) -> Self {
        Self { patience: Self::SHORT_WAIT, ..self.clone() }
    }

    pub fn with_threads(&self, threads: usize) -> Self {
        Self { workers: Workers::new(Some(threads)), ..self.clone() }
    }

    pub fn threads(&self) -> usize {
        self.workers.threads()
    }

    pub fn vectors(&self) -> Level {
        self.options.vectors.unwrap_or_else(Level::new)
    }

    /// How long to step before looking up.
    pub fn stint(&self) -> Duration {
        Duration::from_millis(if self.options.is_interactive { 10 } else { 100 })
    }

    fn slot(&self) -> MutexGuard<'_, GpuSlot> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Uses a device that is already open, or with `None` opens a new one when it is next needed.
    pub fn set_gpu(&self, gpu: Option<Arc<Gpu>>) {
        let mut slot = self.slot();
        (slot.gpu, slot.tested) = (gpu, Vec::new());
    }

    /// The default budget leaves room for the drivers. One that the user has set gives them up to half.
    fn driver_share(&self) -> u64 {
        self.options.memory.map_or(0, |budget| Self::DRIVER_BYTES.min(budget / 2))
    }

    /// Call it before the drivers are loaded.
    pub fn make_room_for_drivers(&self) {
        self.slot().drivers.get_or_insert_with(|| self.memory.lease()).settle(self.driver_share());
    }

    /// Keeps `auto` on the CPU from now on.
    pub fn shun_gpu(&self) {
        self.slot().is_shunned = true;
    }

    pub fn open_gpu(&self) -> Option<Arc<Gpu>> {
        self.slot().gpu.clone()
    }

    pub async fn gpu(&self) -> Result<Arc<Gpu>> {
        if let Some(gpu) = self.open_gpu() {
            return Ok(gpu);
        }
        self.make_room_for_drivers();
        let instance = device::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        let gpu = Gpu::open(
            device::choose(&instance, self.options.adapter.as_deref(), self.options.adapter_turn, None).await?,
        )
        .await?;
        self.set_gpu(Some(gpu.clone()));
        Ok(gpu)
    }

    pub async fn computing_gpu(&self) -> Result<Arc<Gpu>> {
        let gpu = self.gpu().await?;
        if !device::can_compute(&gpu.adapter) {
            return Err(Error::device(format!("{} has no compute shaders", gpu.info.name)).advise("use --engine cpu"));
        }
        Ok(gpu)
    }

    pub fn describe(&self, kind: EngineKind) -> String {
        let vectors = std::mem::discriminant(&self.vectors());
        let vectors = cpu::levels()
            .into_iter()
            .find(|(_, level)| std::mem::discriminant(level) == vectors)
            .map_or("sse4.2", |(name, _)| name);
        match (kind, self.open_gpu()) {
            (EngineKind::Gpu, Some(gpu)) => device::describe(&gpu.info),
            (EngineKind::Reference, _) => "CPU, 1 thread".to_owned(),
            (EngineKind::Cpu, _) if self.threads() > 1 => format!("CPU, {} threads, {vectors}", self.threads()),
            _ => format!("CPU, 1 thread, {vectors}"),
        }
    }

    /// What `auto` takes for a dense board: the GPU if it is a real one and there is enough to do.
    pub async fn pick_dense(&self, area: Rect) -> EngineKind {
        /// Roughly what a core does in the time that it takes to open a GPU and compile for it.
        const OPENING_COST: u128 = 100_000_000_000;
        let work = area.cells().saturating_mul(self.options.generations.unwrap_or(u128::MAX));
        if area.cells() < Self::LARGE_BOARD || work < OPENING_COST * self.threads() as u128 || self.slot().is_shunned {
            return EngineKind::Cpu;
        }
        // Even looking for a GPU loads its drivers.
        let needed = Self::bytes_for(EngineKind::Gpu, area) + u128::from(Self::DRIVER_BYTES);
        let is_cramped = self.options.memory.is_some() && needed > self.memory.free().into()
            || memory::address_limit().is_some_and(|limit| limit < 2 * Self::DRIVER_ADDRESSES);
        if is_cramped && self.open_gpu().is_none() {
            return EngineKind::Cpu;
        }
        if self.gpu().await.is_ok_and(|gpu| device::can_compute(&gpu.adapter) && !gpu.is_software()) {
            return EngineKind::Gpu;
        }
        self.shun_gpu();
        EngineKind::Cpu
    }

    pub fn bytes_for(kind: EngineKind, area: Rect) -> u128 {
        match kind {
            EngineKind::Gpu => GpuEngine::bytes_for(area),
            EngineKind::Reference => Reference::bytes_for(area),
            _ => Cpu::bytes_for(area),
        }
    }

    /// The side of the largest square board that fits in `bytes`.
    pub fn largest_square(kind: EngineKind, bytes: u64) -> u64 {
        let fits = |side: u64| Self::bytes_for(kind, Rect::centred(side, side)) <= bytes.into();
        (0..31).rev().fold(0, |side, bit| if fits(side | 1 << bit) { side | 1 << bit } else { side })
    }

    /// A card's own memory, less a tenth for the desktop, stands in for the machine's unless the user set a budget.
    pub fn gpu_budget(&self, adapter: &wgpu::Adapter) -> u64 {
        self.card_budget(adapter).unwrap_or(self.memory.budget() - self.driver_share())
    }

    fn card_budget(&self, adapter: &wgpu::Adapter) -> Option<u64> {
        device::own_memory(adapter).filter(|_| self.options.memory.is_none()).map(|bytes| bytes / 10 * 9)
    }

    /// What the boards on the machine's GPU are leased from.
    pub fn gpu_memory(&self, gpu: &Gpu) -> Ledger {
        let Some(budget) = self.card_budget(&gpu.adapter) else { return self.memory.clone() };
        self.slot().card_memory.get_or_insert_with(|| Ledger::new(budget)).clone()
    }

    /// The memory for a dense board.
    pub fn reserve(kind: EngineKind, area: Rect, ledger: &Ledger) -> Result<Lease> {
        let board = format_args!("a {}×{} board", area.width, area.height);
        ledger.reserve(Self::bytes_for(kind, area), board).map_err(|error| {
            let side = Self::largest_square(kind, ledger.free());
            error.advise(format!("the largest square that fits is {side}×{side}; or raise the budget with --memory"))
        })
    }

    /// An empty dense engine, if it fits, with the lease to keep beside it.
    pub async fn dense(&self, kind: EngineKind, grid: Grid) -> Result<(Box<dyn Engine>, Lease)> {
        let sleeping = !self.options.no_sleep;
        if kind == EngineKind::Gpu {
            let gpu = self.computing_gpu().await?;
            let memory = self.gpu_memory(&gpu);
            // Tuning comes before the board, and may use the same memory.
            drop(Self::reserve(kind, grid.area, &memory)?);
            let tuning = self.tuning(&gpu, grid, memory.free()).await?;
            let lease = Self::reserve(kind, grid.area, &memory)?;
            let slice_updates = tuning.slice_updates(self.options.is_interactive);
            let options = gpu::Options { sleeping, slice_updates, ..trial::options(tuning) };
            return Ok((Box::new(GpuEngine::new(gpu, grid, options).await?), lease));
        }
        let lease = Self::reserve(kind, grid.area, &self.memory)?;
        let engine: Box<dyn Engine> = match kind {
            EngineKind::Reference => Box::new(Reference::new(grid)?),
            _ => Box::new(Cpu::new(
                grid,
                cpu::Options { workers: self.workers.clone(), level: self.vectors(), sleeping },
            )?),
        };
        Ok((engine, lease))
    }

    /// The kernel for a board. No shape is used before it has been tested against the reference.
    async fn tuning(&self, gpu: &Arc<Gpu>, grid: Grid, budget: u64) -> Result<Tuning> {
        let known = self.slot().search.clone();
        let mut search = known.clone().unwrap_or_else(|| Search::recall(gpu));
        let is_large = grid.area.cells() >= Self::LARGE_BOARD;
        if known.is_none() && is_large && self.options.shape.is_none() {
            // A window is likely to stay open for longer than a program keeps a `Simulation`.
            let likely = if self.options.is_interactive { 1 << 24 } else { 1 << 16 };
            let updates = grid.area.cells().saturating_mul(self.options.generations.unwrap_or(likely));
            let allowance = search.allowance(gpu, updates).min(self.patience);
            self.go_on_tuning(&mut search, gpu, budget, allowance, UNWATCHED).await?;
        }
        let is_small = !is_large && search.favours_small(gpu, grid.area, self.options.generations.unwrap_or(0));
        let tuning = search.pick(gpu, grid.area, self.options.shape.or(is_small.then_some(Shape::SMALL)));
        // A shape that was timed was tested then. The small one is quick to test, and tries the device as it is now.
        let was_tested = search.rate_of(tuning.shape).is_some_and(|rate| rate > 0.0);
        self.self_test(gpu, if was_tested { Shape::SMALL } else { tuning.shape }, grid.edges).await.map(|()| tuning)
    }

    async fn self_test(&self, gpu: &Arc<Gpu>, shape: Shape, edges: Edges) -> Result<()> {
        if self.slot().tested.contains(&shape) {
            return Ok(());
        }
        if let Some(fault) = trial::self_test(gpu, shape, edges).await? {
            let device = device::describe(&gpu.info);
            return Err(Error::device(format!("{device} failed its self-test with kernel {shape}: {fault}"))
                .advise("update its driver, or use another --adapter or --engine cpu"));
        }
        self.slot().tested.push(shape);
        Ok(())
    }

    /// Keeps what was found, even if the search ends in an error.
    async fn go_on_tuning(
        &self,
        search: &mut Search,
        gpu: &Arc<Gpu>,
        budget: u64,
        allowance: Duration,
        progress: Progress<'_>,
    ) -> Result<()> {
        let before = search.clone();
        let outcome = search.go_on(gpu, budget, allowance, progress).await;
        if *search != before {
            search.remember(gpu);
        }
        if !allowance.is_zero() {
            self.slot().search = Some(search.clone());
        }
        outcome
    }

    /// The side of a board that fills the adapter. Tuning is finished first, unless the user has chosen a shape.
    pub async fn filling_side(&self, progress: Progress<'_>) -> Result<u64> {
        let gpu = self.computing_gpu().await?;
        let budget = self.gpu_memory(&gpu).free();
        if let Some(shape) = self.options.shape {
            return trial::find_filling_side(&gpu, shape, budget).await;
        }
        let known = self.slot().search.clone();
        let mut search = known.unwrap_or_else(|| Search::recall(&gpu));
        self.go_on_tuning(&mut search, &gpu, budget, Duration::MAX, progress).await?;
        let best = search.best().unwrap_or(Tuning::untimed(&gpu, Shape::SMALL));
        match tuning::filling_side(best.rate, budget) {
            side if side <= search.side => Ok(side),
            // The user has tuned on a small board, whose rate is no guide.
            _ => trial::find_filling_side(&gpu, best.shape, budget).await,
        }
    }
}
