//! Passes: generating the step shader for a rule, and dispatching it over the tiles that are awake.

use std::{fmt::Write, sync::Arc};

use bytemuck::{Pod, Zeroable};
use web_time::Instant;
use wgpu::{Buffer, BufferUsages};

use super::{
    GpuEngine, Shape,
    layout::{Band, GHOST_ROWS, Layout, STRIP_CELLS},
    shader,
};
use crate::{
    device::{Batch, Gpu, Groups, Kernel},
    engine::{Stint, sleep::Pass},
    error::Result,
    rule::{
        Rule, Table,
        circuit::{Circuit, Gate, INPUTS, Style},
    },
    world::Edges,
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StepJob {
    band: Band,
    height: u32,
    first_tile: u32,
    first_awake: u32,
    generations: u32,
    odd: u32,
    stamp: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WakeJob {
    columns: u32,
    rows: u32,
    wraps: u32,
    start: u32,
    end: u32,
    slot: u32,
    now: u32,
    waking_age: u32,
    is_repeat: u32,
}

/// The whole step shader. Only the parsed rule's gates go into it, never any text of the user's.
pub fn source(rule: Rule, edges: Edges, shape: Shape) -> String {
    let mut text = format!(
        "const THREADS = {}u;\nconst ROWS = {}u;\nconst DEAD_EDGES = {};\nconst ALTERNATES = {};\n\n",
        shape.threads,
        shape.rows,
        edges == Edges::Dead,
        rule.alternates()
    );
    let [even, odd] = rule.phases();
    text += &rule_function("even_rule", even, shape.style);
    text += &rule_function("odd_rule", if rule.alternates() { odd } else { Table::NEVER }, shape.style);
    let last = shape.rows - 1;
    for line in shader!("step").lines() {
        let Some(line) = line.strip_suffix(" // for each row") else {
            text += &(line.replace("row_last", &format!("row{last}")) + "\n");
            continue;
        };
        for row in 0..shape.rows {
            let before = row.checked_sub(1).map_or("above".to_owned(), |before| format!("row{before}"));
            let after = if row == last { "below".to_owned() } else { format!("row{}", row + 1) };
            text +=
                &(line.replace("row_before$", &before).replace("row_after$", &after).replace('$', &row.to_string())
                    + "\n");
        }
    }
    text
}

fn rule_function(name: &str, table: Table, style: Style) -> String {
    let circuit = Circuit::new(table, style);
    let mut text = format!("fn {name}(cells: array<vec4<u32>, 9>) -> vec4<u32> {{\n");
    let inputs = (0..INPUTS).map(|cell| format!("cells[{cell}]"));
    let gates = circuit.gates().iter().map(|gate| match gate {
        Gate::Not(a) => format!("~s{a}"),
        Gate::And(a, b) => format!("s{a} & s{b}"),
        Gate::AndNot(a, b) => format!("s{a} & ~s{b}"),
        Gate::Or(a, b) => format!("s{a} | s{b}"),
        Gate::Xor(a, b) => format!("s{a} ^ s{b}"),
        Gate::Select(a, b, c) => format!("((s{b} ^ s{c}) & s{a}) ^ s{c}"),
    });
    for (signal, value) in inputs.chain(gates).enumerate() {
        writeln!(text, "    let s{signal} = {value};").unwrap_or_default();
    }
    text + &format!("    return s{};\n}}\n\n", INPUTS + circuit.gates().len() - 1)
}

/// The kernels of a pass, for one rule.
struct Kernels {
    rule: Rule,
    step: Arc<Kernel>,
    wake: Arc<Kernel>,
    /// What a cell update costs, in those of Life.
    weight: u64,
}

pub struct Stepper {
    kernels: Option<Arc<Kernels>>,
    /// The tiles that `wake` lists for `step`.
    awake: Buffer,
    /// For each tile, when a pass last changed it near each of its sides.
    side_stamps: Buffer,
    /// The workgroup counts of a slice's indirect dispatches.
    dispatches: Buffer,
    slots_used: u32,
    /// How far the present pass has got.
    band: usize,
    tile: u32,
}

impl Stepper {
    pub fn new(gpu: &Gpu, layout: &Layout) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST;
        Self {
            kernels: None,
            awake: gpu.buffer("awake tiles", 4 * u64::from(layout.tiles()), BufferUsages::STORAGE),
            side_stamps: gpu.buffer("side stamps", 16 * u64::from(layout.tiles()), BufferUsages::STORAGE),
            dispatches: gpu.buffer("dispatches", 12 * Batch::CAPACITY as u64, usage),
            slots_used: 0,
            band: 0,
            tile: 0,
        }
    }
}

impl GpuEngine {
    fn kernels(&mut self, rule: Rule) -> Result<Arc<Kernels>> {
        if let Some(kernels) = self.stepper.kernels.as_ref().filter(|kernels| kernels.rule == rule) {
            return Ok(kernels.clone());
        }
        let gates = |rule: Rule| Circuit::new(rule.phases()[0], Style::TwoInput).gates().len() as u64;
        let kernels = Kernels {
            rule,
            step: self.gpu.kernel("step", &source(rule, self.grid.edges, self.layout.shape))?,
            wake: self.gpu.kernel("wake", shader!("wake"))?,
            weight: (gates(rule) / gates(Rule::LIFE)).max(1) << u8::from(rule.alternates()),
        };
        Ok(self.stepper.kernels.insert(Arc::new(kernels)).clone())
    }

    /// Nothing is read back, so a slice is sized for the worst case, in which all of its tiles are awake.
    pub(super) async fn step(&mut self, stint: Stint) -> Result<u128> {
        let kernels = self.kernels(stint.rule)?;
        let tile_updates = u64::from(STRIP_CELLS * self.layout.shape.kept_rows() * GHOST_ROWS) * kernels.weight;
        // 65,535 is the most workgroups in a dispatch.
        let slice_tiles = (self.slice_updates / tile_updates).clamp(1, 65_535) as u32;
        let (mut done, mut room) = (0, slice_tiles);
        while done < stint.generations {
            let (pass, is_new) = self.clock.pass(stint.after(done), GHOST_ROWS);
            if is_new {
                self.refresh_ghosts().await?;
                (self.stepper.band, self.stepper.tile) = (0, 0);
            }
            room -= self.record_tiles(&kernels, pass, room);
            if self.stepper.band == self.cells.len() {
                self.clock.finish_pass();
                self.side ^= 1;
                done += u128::from(pass.kind.generations);
            }
            if room == 0 || self.batch.dispatches() >= Batch::CAPACITY / 4 {
                self.batch.submit().await?;
                room = slice_tiles;
                if Instant::now() >= stint.deadline {
                    break;
                }
            }
        }
        self.batch.finish().await.map(|()| done)
    }

    /// Records the next tiles of the pass, up to `most` and the end of their band, and returns how many.
    fn record_tiles(&mut self, kernels: &Kernels, pass: Pass, most: u32) -> u32 {
        let (stepper, layout) = (&mut self.stepper, &self.layout);
        if stepper.slots_used as usize == Batch::CAPACITY {
            self.batch.encoder().clear_buffer(&stepper.dispatches, 0, None);
            stepper.slots_used = 0;
        }
        let (band, slot) = (layout.bands[stepper.band], stepper.slots_used);
        let tiles = layout.tiles_of(band);
        let (start, end) = (stepper.tile, tiles.end.min(stepper.tile + most));

        let wake = WakeJob {
            columns: layout.strips,
            rows: layout.tile_rows(),
            wraps: (self.grid.edges == Edges::Wrap).into(),
            start,
            end,
            slot,
            now: pass.stamp as u32,
            waking_age: u32::try_from(pass.stamp - pass.wake_since).unwrap_or(u32::MAX),
            is_repeat: pass.is_repeat.into(),
        };
        let buffers = [(1, &self.stamps), (2, &stepper.awake), (3, &stepper.dispatches), (4, &stepper.side_stamps)];
        self.batch.dispatch(&kernels.wake, wake, &buffers, Groups::Count((end - start).div_ceil(64)));

        let step = StepJob {
            band,
            height: layout.height,
            first_tile: tiles.start,
            first_awake: start,
            generations: pass.kind.generations,
            odd: pass.kind.odd.into(),
            stamp: pass.stamp as u32,
        };
        let pair = &self.cells[stepper.band];
        let buffers = [
            (1, &pair[self.side]),
            (2, &pair[self.side ^ 1]),
            (3, &stepper.awake),
            (4, &self.stamps),
            (5, &stepper.side_stamps),
        ];
        self.batch.dispatch(&kernels.step, step, &buffers, Groups::Indirect(&stepper.dispatches, 12 * u64::from(slot)));

        (stepper.tile, stepper.slots_used) = (end, slot + 1);
        stepper.band += usize::from(end == tiles.end);
        end - start
    }
}
