//! Steps thousands of soups at once, with `shaders/search.wgsl`.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages};

use super::haul::Haul;
use super::stepped::{Record, Stepped, TILE, TILES};
use crate::analysis::objects::SmallRule;
use crate::device::Access::{Read, Write};
use crate::device::{Batch, Binding, Gpu, Groups, Program};
use crate::engine::{Resources, gpu::source::rule_function};
use crate::error::Result;
use crate::memory::Lease;
use crate::progress::Progress;
use crate::rule::circuit::{Circuit, Style};

const STEP: Program = Program {
    entry: "step_soups",
    source: include_str!("../../../shaders/search.wgsl"),
    buffers: &[(1, Read), (2, Write), (3, Write), (4, Write), (5, Write), (6, Write)],
};
const SOW: Program = Program { entry: "sow_soups", ..STEP };
const GATHER: Program = Program { entry: "gather_soups", ..STEP };

pub(super) const THREADS: u32 = 64;
const SOUP_TILES: u64 = (TILES * TILES) as u64;
const SOUP_BYTES: u64 = SOUP_TILES * TILE as u64 * 4;
/// The records that there is room for, for each soup on average.
const SOUP_RECORDS: u64 = 512;
/// The words of the shader's `Counts` that come before those of the soups, and the one that counts the records.
const COUNTS: usize = 4;
const RECORDS: usize = 3;
/// The shader's `HARD`.
pub(super) const HARD: u32 = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub turn: u32,
    pub items: u32,
    pub tiles: u32,
    pub most_records: u32,
}

pub struct SoupStepper {
    gpu: Arc<Gpu>,
    batch: Batch,
    /// The most soups in a batch.
    pub soups: u64,
    cells: [Buffer; 2],
    marks: Buffer,
    counts: Buffer,
    records: Buffer,
    /// For each program, with the cells read from the first buffer and from the second.
    bindings: [[Binding; 2]; 3],
    _leases: [Lease; 2],
}

impl SoupStepper {
    /// `wanted` is the number of soups to be run. A batch has fewer if memory is short.
    pub fn new(resources: &Resources, gpu: Arc<Gpu>, rule: &SmallRule, wanted: u64) -> Result<Self> {
        /// On the device there are the cells twice, a mark and two places in lists for each tile, and the records and
        /// their two copies on the way back. The host has the records of a few batches.
        const BYTES: [u64; 2] = [2 * SOUP_BYTES + 12 * SOUP_TILES + 3 * 8 * SOUP_RECORDS, 4 * 8 * SOUP_RECORDS];
        let ledgers = [resources.gpu_memory(&gpu), resources.memory.clone()];
        // A record has room for the tiles of 8,192 soups.
        let most = if gpu.is_software() { 2048 } else { 8192 };
        let fitting = (ledgers[0].free() / (BYTES[0] + BYTES[1])).min(ledgers[1].free() / BYTES[1]) * 7 / 8;
        let soups = wanted.min(most).min(fitting).min(gpu.largest_binding() / SOUP_BYTES).max(16);
        let reserve = |place: usize| ledgers[place].reserve((soups * BYTES[place]).into(), "a batch of soups");
        let leases = [reserve(0)?, reserve(1)?];

        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let cells = [(); 2].map(|()| gpu.buffer("soups", soups * SOUP_BYTES, usage));
        let marks = gpu.buffer("marks", 4 * soups * SOUP_TILES, usage);
        let lists = gpu.buffer("lists", 8 * soups * SOUP_TILES, usage);
        let counts = gpu.buffer("counts", 4 * (COUNTS as u64 + soups), usage);
        let records = gpu.buffer("records", 8 * soups * SOUP_RECORDS, usage);
        let (batch, source) = (Batch::new(gpu.clone())?, shader(rule, gpu.is_software()));
        let bind = |program: &'static Program| -> Result<[Binding; 2]> {
            let kernel = gpu.kernel(program, Some(source.clone()))?;
            let buffers = |old: usize| [&cells[old], &cells[1 - old], &marks, &lists, &counts, &records];
            Ok([0, 1].map(|old| batch.bind(&kernel, &buffers(old))))
        };
        let bindings = [bind(&SOW)?, bind(&STEP)?, bind(&GATHER)?];
        Ok(Self { gpu, batch, soups, cells, marks, counts, records, bindings, _leases: leases })
    }

    /// Steps the soups until nearly all have settled.
    pub async fn step(&mut self, haul: &Haul, soups: Range<u64>, progress: Progress<'_>) -> Result<Stepped> {
        /// The passes from one look at how much is still awake to the next.
        const ROUND: u32 = 64;
        let count = (soups.end - soups.start) as usize;
        let tiles = (count as u64 * SOUP_TILES) as u32;
        let mut job = Job { turn: 0, items: 0, tiles, most_records: (self.soups * SOUP_RECORDS) as u32 };
        self.sow(haul, soups.clone(), job).await?;
        // The tiles that a slice can step, were all of them awake.
        let slice_tiles = if self.gpu.is_software() { 1 << 24 } else { 1 << 26 };
        let mut awake = 9 * count as u32;
        while awake as usize > count / 16 && job.turn + ROUND <= Record::MOST_PASSES {
            progress(0.0)?;
            for _ in 0..ROUND {
                self.batch.make_room(f64::from(tiles) / f64::from(slice_tiles)).await?;
                self.dispatch(1, job, awake + awake / 4);
                job.turn += 1;
            }
            awake = self.counts().await?[job.turn as usize % 3];
        }
        self.batch.make_room(1.0).await?;
        self.dispatch(2, job, tiles);

        let counts = self.counts().await?;
        let is_hard = counts[COUNTS..][..count].iter().map(|&seen| seen >= HARD).collect();
        let used = counts[RECORDS].min(job.most_records) as usize;
        let copy =
            self.gpu.buffer("used records", 8 * used.max(1) as u64, BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        self.batch.encoder().copy_buffer_to_buffer(&self.records, 0, &copy, 0, copy.size());
        let sort = |bytes: &[u8]| Stepped::new(soups.start, job.turn, is_hard, &bytemuck::cast_slice(bytes)[..used]);
        self.batch.read(&copy, sort).await
    }

    async fn sow(&mut self, haul: &Haul, soups: Range<u64>, job: Job) -> Result<()> {
        let mut rows: Vec<Record> = Vec::new();
        for (index, soup) in soups.enumerate() {
            for row in haul.soup(soup).into_iter().map(|cell| Record::of_cell(index, cell.point())) {
                if !rows.last_mut().is_some_and(|last| last.absorb(row)) {
                    rows.push(row);
                }
            }
        }
        for buffer in [&self.cells[0], &self.cells[1], &self.marks, &self.counts] {
            self.batch.encoder().clear_buffer(buffer, 0, None);
        }
        self.gpu.guard(|| self.gpu.queue.write_buffer(&self.records, 0, bytemuck::cast_slice(&rows)))?;
        self.batch.make_room(1.0).await?;
        // It writes the buffer that the first pass reads.
        self.dispatch(0, Job { turn: 1, items: rows.len() as u32, ..job }, rows.len() as u32);
        Ok(())
    }

    /// Each program's threads share out any work beyond one item each.
    fn dispatch(&mut self, program: usize, job: Job, threads: u32) {
        let groups = Groups::Count(threads.div_ceil(THREADS).clamp(1, 1 << 15));
        self.batch.dispatch(&self.bindings[program][job.turn as usize % 2], job, groups);
    }

    async fn counts(&mut self) -> Result<Vec<u32>> {
        self.batch.read(&self.counts, bytemuck::pod_collect_to_vec).await
    }
}

pub(super) fn shader(rule: &SmallRule, is_software: bool) -> String {
    let style = if is_software { Style::TwoInput } else { Style::ThreeInput };
    let [even, odd] = rule.tables.map(|table| Circuit::new(table, style));
    let alternates = format!("const ALTERNATES = {};\n", rule.beat() == 2);
    alternates + STEP.source + &rule_function("even_rule", &even) + &rule_function("odd_rule", &odd)
}
