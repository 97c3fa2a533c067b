//! Passes. Each band takes two dispatches: one to prepare it, and one to step the tiles that are awake.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use web_time::Instant;
use wgpu::{Buffer, BufferUsages};

use super::{
    GpuEngine,
    layout::{Band, GHOST_ROWS, Layout, MOST_WORKGROUPS, STRIP_CELLS},
    prepare::PREPARE,
    source,
};
use crate::{
    device::{
        Access::{Read, Write},
        Binding, Gpu, Groups, Program,
    },
    engine::{StepRequest, sleep::Pass},
    error::Result,
    rule::{
        Rule,
        circuit::{Circuit, Style},
    },
};

const STEP: Program = Program {
    entry: "step",
    source: source::TEMPLATE,
    buffers: &[(1, Read), (2, Write), (3, Read), (4, Write), (5, Write)],
};

/// The three words of an indirect dispatch.
const SLOT_BYTES: u64 = 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StepJob {
    band: Band,
    height: u32,
    first_tile: u32,
    generations: u32,
    odd: u32,
    time: u32,
    one: u32,
    minus_two: i32,
}

/// For one band, and one of its two buffers as the source.
struct Bindings {
    prepare: Binding,
    step: Binding,
}

pub struct Stepper {
    /// The rule that `bindings` are for.
    rule: Option<Rule>,
    bindings: Vec<[Bindings; 2]>,
    /// What stepping a tile costs under that rule, in cell updates of Life.
    tile_updates: u64,
    /// The tiles that `prepare` lists for `step`.
    awake: Buffer,
    /// For each tile, when a pass last changed it near each of its sides.
    side_change_times: Buffer,
    /// The workgroup counts of two indirect dispatches, and which is next.
    dispatches: Buffer,
    slot: u32,
    /// How far the present pass has got.
    band: usize,
    tile: u32,
}

impl Stepper {
    pub fn new(gpu: &Gpu, layout: &Layout) -> Self {
        Self {
            rule: None,
            bindings: Vec::new(),
            tile_updates: 0,
            awake: gpu.buffer("awake tiles", 4 * u64::from(layout.tiles().min(MOST_WORKGROUPS)), BufferUsages::STORAGE),
            side_change_times: gpu.buffer("side change_times", 16 * u64::from(layout.tiles()), BufferUsages::STORAGE),
            dispatches: gpu.buffer("dispatches", 2 * SLOT_BYTES, BufferUsages::STORAGE | BufferUsages::INDIRECT),
            slot: 0,
            band: 0,
            tile: 0,
        }
    }
}

impl GpuEngine {
    /// Makes everything that a pass needs, unless that has been done for this rule.
    fn get_ready(&mut self, rule: Rule) -> Result<()> {
        if self.stepper.rule == Some(rule) {
            return Ok(());
        }
        let shape = self.layout.shape;
        let step = self.gpu.kernel(&STEP, Some(source::step_shader(rule, self.grid.edges, shape)))?;
        let (prepare, count) = (self.gpu.kernel(&PREPARE, None)?, self.cells.len());
        let Stepper { awake, side_change_times, dispatches, .. } = &self.stepper;
        // A lone band has no neighbour, and cannot be bound to be read while it is written.
        let no_band = self.gpu.buffer("no band", 32, BufferUsages::STORAGE);
        let bind = |band: usize, side: usize| {
            let neighbour = |band: usize| if count == 1 { &no_band } else { &self.cells[band % count][side] };
            let (own, above, below) = (&self.cells[band], neighbour(band + count - 1), neighbour(band + 1));
            Bindings {
                prepare: self.batch.bind(
                    &prepare,
                    &[&own[side], above, below, &self.change_times, side_change_times, awake, dispatches],
                ),
                step: self
                    .batch
                    .bind(&step, &[&own[side], &own[side ^ 1], awake, &self.change_times, side_change_times]),
            }
        };
        self.stepper.bindings = (0..count).map(|band| [bind(band, 0), bind(band, 1)]).collect();

        let gates = |rule: Rule| Circuit::new(rule.phases()[0], Style::TwoInput).gates().len() as u64;
        let weight = (gates(rule) / gates(Rule::LIFE)).max(1) << u8::from(rule.alternates());
        self.stepper.tile_updates = u64::from(STRIP_CELLS * shape.kept_rows() * GHOST_ROWS) * weight;
        self.stepper.rule = Some(rule);
        Ok(())
    }

    /// Nothing is read back, so a slice is sized for the worst case, in which all of its tiles are awake.
    pub(super) async fn step(&mut self, request: StepRequest) -> Result<u128> {
        self.get_ready(request.rule)?;
        let slice_tiles = (self.slice_updates / self.stepper.tile_updates).max(1);
        let (mut done, mut has_begun) = (0, false);
        while done < request.generations {
            let (pass, is_new) = self.clock.pass(request.after(done), GHOST_ROWS);
            if is_new {
                (self.stepper.band, self.stepper.tile) = (0, 0);
            }
            let tiles = self.next_tiles(slice_tiles.min(MOST_WORKGROUPS.into()) as u32);
            let load = tiles.len() as f64 / slice_tiles as f64;
            if has_begun && !self.batch.has_room(load) {
                self.batch.submit().await?;
                if Instant::now() >= request.deadline {
                    break;
                }
            }
            has_begun = true;
            self.batch.make_room(load).await?;
            self.record_tiles(pass, tiles);
            if self.stepper.band == self.cells.len() {
                self.clock.finish_pass();
                self.side ^= 1;
                done += u128::from(pass.kind.generations);
            }
        }
        self.batch.finish().await.map(|()| done)
    }

    /// The rest of the band, or an even share of it if that is more than `most` tiles.
    fn next_tiles(&self, most: u32) -> Range<u32> {
        let start = self.stepper.tile;
        let left = self.layout.tiles_of(self.layout.bands[self.stepper.band]).end - start;
        start..start + left.div_ceil(left.div_ceil(most))
    }

    fn record_tiles(&mut self, pass: Pass, tiles: Range<u32>) {
        let (index, slot) = (self.stepper.band, self.stepper.slot);
        let (band, bindings) = (self.layout.bands[index], &self.stepper.bindings[index][self.side]);
        let (all, prepare) = (self.layout.tiles_of(band), self.prepare_job(pass, index, tiles.clone(), slot));
        self.batch.dispatch(&bindings.prepare, prepare, prepare.groups());
        let step = StepJob {
            band,
            height: self.layout.height,
            first_tile: all.start,
            generations: pass.kind.generations,
            odd: pass.kind.odd.into(),
            time: pass.time as u32,
            one: 1,
            minus_two: -2,
        };
        self.batch.dispatch(
            &bindings.step,
            step,
            Groups::Indirect(&self.stepper.dispatches, SLOT_BYTES * u64::from(slot)),
        );
        (self.stepper.tile, self.stepper.slot) = (tiles.end, slot ^ 1);
        self.stepper.band += usize::from(tiles.end == all.end);
    }
}
