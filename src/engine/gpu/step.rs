//! Passes. Each band takes two dispatches: one to prepare it, and one to step the tiles that are awake.
//!
//! A grid that is not plain takes two more for its ring, and a pass is then one generation.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages};

use super::grid::GpuGrid;
use super::layout::{Band, MOST_WORKGROUPS};
use super::prepare::PrepareJob;
use super::ring::Ring;
use super::shape::{GHOST_ROWS, STRIP_CELLS};
use super::source::{PREPARE, STEP, STEP_STATES, STEP_TREE, states_shader, step_shader, tree_shader};
use crate::device::{Binding, Groups, Kernel};
use crate::engine::{
    StepRequest,
    sleep::{Pass, PassKind},
};
use crate::error::{Error, Result};
use crate::rule::circuit::{Circuit, Style};
use crate::rule::{Family, Rule};
use crate::world::Grid;

/// The three words of an indirect dispatch.
const SLOT_BYTES: u64 = 12;

/// The generations in a full pass of `shaders/step/tree.wgsl`.
const TREE_DEPTH: u32 = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StepJob {
    pub band: Band,
    pub height: u32,
    pub first_tile: u32,
    pub generations: u32,
    pub odd: u32,
    pub time: u32,
    pub one: u32,
    pub minus_two: u32,
}

/// The bindings of a pass that reads one of a band's two buffers and writes the other.
struct Bindings {
    prepare: Binding,
    step: Binding,
}

/// What steps a tile under a rule.
struct TileKernel {
    kernel: Kernel,
    /// The rule's tree, if the kernel walks one.
    tree: Option<Buffer>,
    /// The generations in a full pass, and what one of a cell costs, in cell updates of Life.
    depth: u32,
    weight: u64,
}

impl TileKernel {
    fn new(grid: &GpuGrid, rule: Rule) -> Result<Self> {
        let (gpu, shape, planes) = (&grid.gpu, grid.layout.shape, grid.layout.planes);
        let kernel = match rule.family() {
            Family::Binary(_) => gpu.kernel(&STEP, Some(step_shader(rule, grid.edges, shape)))?,
            Family::Generations { .. } | Family::History(_) => {
                gpu.kernel(&STEP_STATES, Some(states_shader(rule, grid.edges, shape)))?
            }
            family => {
                let tree = family.tree().ok_or_else(|| Error::input(format!("the rule {rule} has no tree")))?;
                let kernel = gpu.kernel(&STEP_TREE, Some(tree_shader(rule, &tree, grid.edges, shape)))?;
                let entries = [&tree.entries[..], &[tree.root]].concat();
                let tree = Some(gpu.buffer_with("tree", bytemuck::cast_slice(&entries)));
                return Ok(Self { kernel, tree, depth: TREE_DEPTH, weight: if grid.is_software { 256 } else { 64 } });
            }
        };
        let gates = |rule: Rule| Circuit::new(rule.phases()[0], Style::TwoInput).gates().len() as u64;
        let weight = (gates(rule) / gates(Rule::LIFE)).max(1) << u8::from(rule.alternates());
        Ok(Self { kernel, tree: None, depth: GHOST_ROWS, weight: weight + u64::from(planes - 1) })
    }
}

pub struct Stepper {
    /// The rule that `bindings` are for.
    rule: Option<Rule>,
    bindings: Vec<[Bindings; 2]>,
    /// The generations in a full pass under that rule, and what that costs for a tile, in cell updates of Life.
    depth: u32,
    tile_updates: u64,
    ring: Option<Ring>,
    /// The tiles that `prepare` lists for `step`.
    awake: Buffer,
    /// For each tile, when a pass last changed it near each of its sides.
    side_change_times: Buffer,
    /// The workgroup counts of two indirect dispatches, and which is next.
    dispatches: Buffer,
    slot: u32,
    /// The band and the tile that the present pass does next.
    band: usize,
    tile: u32,
}

impl Stepper {
    pub fn new(grid: &GpuGrid, board: Grid) -> Result<Self> {
        let GpuGrid { gpu, layout, .. } = grid;
        Ok(Self {
            rule: None,
            bindings: Vec::new(),
            depth: 0,
            tile_updates: 0,
            ring: grid.has_ring.then(|| Ring::new(grid, board)).transpose()?,
            awake: gpu.buffer("awake tiles", 4 * u64::from(layout.tiles().min(MOST_WORKGROUPS)), BufferUsages::STORAGE),
            side_change_times: gpu.buffer("side change times", 16 * u64::from(layout.tiles()), BufferUsages::STORAGE),
            dispatches: gpu.buffer("dispatches", 2 * SLOT_BYTES, BufferUsages::STORAGE | BufferUsages::INDIRECT),
            slot: 0,
            band: 0,
            tile: 0,
        })
    }

    /// Compiles and binds the kernels of a pass, unless that has been done for this rule.
    pub fn bind(&mut self, grid: &GpuGrid, rule: Rule) -> Result<()> {
        if self.rule == Some(rule) {
            return Ok(());
        }
        let TileKernel { kernel, tree, depth, weight } = TileKernel::new(grid, rule)?;
        let (prepare, count) = (grid.gpu.kernel(&PREPARE, None)?, grid.cells.len());
        let (times, side_times, awake) = (&grid.change_times, &self.side_change_times, &self.awake);
        // A lone band has no neighbour, and cannot be bound to be read while it is written.
        let no_band = grid.gpu.buffer("no band", 32, BufferUsages::STORAGE);
        let bind = |band: usize, current: usize| {
            let neighbour = |band: usize| if count == 1 { &no_band } else { &grid.cells[band % count][current] };
            let (old, new) = (&grid.cells[band][current], &grid.cells[band][current ^ 1]);
            let (above, below) = (neighbour(band + count - 1), neighbour(band + 1));
            let prepare = grid.batch.bind(&prepare, &[old, above, below, times, side_times, awake, &self.dispatches]);
            let buffers: Vec<&Buffer> = [old, new, awake, times, side_times].into_iter().chain(&tree).collect();
            Bindings { prepare, step: grid.batch.bind(&kernel, &buffers) }
        };
        self.bindings = (0..count).map(|band| [bind(band, 0), bind(band, 1)]).collect();

        // Loading and storing a tile is much of the cost, so a pass of one generation is counted as a full one.
        self.tile_updates = u64::from(STRIP_CELLS * grid.layout.shape.kept_rows() * depth) * weight;
        self.depth = if grid.has_ring { 1 } else { depth };
        self.rule = Some(rule);
        Ok(())
    }

    /// Nothing is read back, so a slice is sized for the worst case, in which all of its tiles are awake.
    pub async fn step(&mut self, grid: &mut GpuGrid, request: StepRequest) -> Result<u128> {
        self.bind(grid, request.rule)?;
        let slice_tiles = (grid.slice_updates / self.tile_updates).max(1);
        // The first dispatch has no deadline, so that every call makes progress.
        let (mut done, mut deadline) = (0, None);
        while done < request.generations {
            let (pass, is_new) = grid.clock.pass(request.after(done), self.depth);
            if is_new {
                (self.band, self.tile) = (0, 0);
            }
            let tiles = self.next_tiles(grid, slice_tiles.min(MOST_WORKGROUPS.into()) as u32);
            let load = tiles.len() as f64 / slice_tiles as f64;
            if !grid.batch.make_room_before(deadline, load).await? {
                break;
            }
            deadline = Some(request.deadline);
            self.record_tiles(grid, pass, tiles).await?;
            if self.band == grid.cells.len() {
                grid.clock.finish_pass();
                grid.current ^= 1;
                done += u128::from(pass.kind.generations);
            }
        }
        grid.batch.finish().await.map(|()| done)
    }

    /// Refreshes the ghosts of the board as it is, as the start of a pass would. A pass under way can go on afterwards.
    pub async fn refresh_ghosts(&mut self, grid: &mut GpuGrid, kind: PassKind) -> Result<()> {
        self.bind(grid, kind.rule)?;
        let pass = Pass { kind, time: 0, wake_since: 0, is_repeat: false };
        for (index, bindings) in self.bindings.iter().enumerate() {
            let first = grid.layout.tiles_of(grid.layout.bands[index]).start;
            let job = PrepareJob::new(grid, pass, index, &(first..first), self.slot);
            if job.threads() > 0 {
                grid.batch.make_room(f64::from(job.threads()) / f64::from(grid.limits(1).per_slice)).await?;
                grid.batch.dispatch(&bindings[grid.current].prepare, job, Groups::Count(job.threads().div_ceil(64)));
            }
        }
        Ok(())
    }

    /// The rest of the band, or an even share of it if that is more than `most` tiles.
    fn next_tiles(&self, grid: &GpuGrid, most: u32) -> Range<u32> {
        let left = grid.layout.tiles_of(grid.layout.bands[self.band]).end - self.tile;
        self.tile..self.tile + left.div_ceil(left.div_ceil(most))
    }

    async fn record_tiles(&mut self, grid: &mut GpuGrid, pass: Pass, tiles: Range<u32>) -> Result<()> {
        let (band, bindings) = (grid.layout.bands[self.band], &self.bindings[self.band][grid.current]);
        let (all, prepare) = (grid.layout.tiles_of(band), PrepareJob::new(grid, pass, self.band, &tiles, self.slot));
        grid.batch.dispatch(&bindings.prepare, prepare, Groups::Rows(prepare.threads().div_ceil(64), band.planes));
        if let Some(ring) = self.ring.as_ref().filter(|_| tiles.start == all.start) {
            ring.refresh(grid, self.band).await?;
        }
        let step = StepJob {
            band,
            height: grid.layout.height,
            first_tile: all.start,
            generations: pass.kind.generations,
            odd: pass.kind.odd.into(),
            time: pass.time as u32,
            one: 1,
            minus_two: 2u32.wrapping_neg(),
        };
        let groups = Groups::Indirect(&self.dispatches, SLOT_BYTES * u64::from(self.slot));
        grid.batch.dispatch(&bindings.step, step, groups);
        (self.tile, self.slot) = (tiles.end, self.slot ^ 1);
        self.band += usize::from(tiles.end == all.end);
        Ok(())
    }
}
