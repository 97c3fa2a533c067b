//! A grid's cells on the device, and running a program over part of them.

use std::{ops::Range, sync::Arc};

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use super::Shape;
use super::layout::{Band, DEFAULT_BAND_BYTES, Items, Layout};
use crate::device::{Batch, Binding, Gpu, Groups, Kernel, Program};
use crate::engine::sleep::Clock;
use crate::error::{Advice, Error, Result};
use crate::world::{Edges, Grid, Rect};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub shape: Shape,
    pub sleeping: bool,
    /// The most that one buffer of a band may hold, where the adapter allows as much.
    pub band_bytes: u64,
    /// The work in one submission, in cell updates of Life.
    pub slice_updates: u64,
}

pub struct GpuGrid {
    pub gpu: Arc<Gpu>,
    pub is_software: bool,
    pub area: Rect,
    pub edges: Edges,
    /// Whether the grid is not plain, so that `ring.rs` joins its edges.
    pub has_ring: bool,
    pub layout: Layout,
    pub slice_updates: u64,
    pub batch: Batch,
    /// Each band's pair of buffers.
    pub cells: Vec<[Buffer; 2]>,
    /// Which of each pair holds the board.
    pub current: usize,
    /// For each tile, when it last changed.
    pub change_times: Buffer,
    pub clock: Clock,
}

/// The strips and the rows of a rectangle of items.
pub type ItemRanges = (Range<u32>, Range<u32>);

/// The most items in a slice, and in one dispatch.
#[derive(Clone, Copy)]
pub struct ItemLimits {
    pub per_slice: u32,
    pub per_dispatch: u32,
}

impl GpuGrid {
    /// Bands are as large as the options and the adapter allow, unless the card has no free runs of memory that long.
    pub async fn new(gpu: Arc<Gpu>, grid: Grid, planes: u32, options: Options) -> Result<Self> {
        let (Grid { area, edges, .. }, has_ring) = (grid, !grid.is_plain());
        let mut layout = Layout::new(area, options.shape, planes, options.band_bytes.min(gpu.largest_binding()))?;
        let mut cells = allocate(&gpu, &layout).await;
        let should_retry = cells.is_err() && layout.bands[0].bytes() > DEFAULT_BAND_BYTES;
        if should_retry && let Ok(smaller) = Layout::new(area, options.shape, planes, DEFAULT_BAND_BYTES) {
            (cells, layout) = (allocate(&gpu, &smaller).await, smaller);
        }
        let cells = cells.map_err(|refusal| {
            let (name, Rect { width, height, .. }) = (&gpu.info.name, area);
            let error = Error::memory(format!("{name} has too little free memory for a {width}×{height} board"));
            error.caused_by(refusal).advise("use a smaller board").or_advise(Advice::UseEngine("cpu".into()))
        })?;
        let (batch, clock) = (Batch::new(gpu.clone())?, Clock::new(options.sleeping));
        let (is_software, slice_updates) = (gpu.is_software(), options.slice_updates);
        let change_times = gpu.buffer("change times", 4 * u64::from(layout.tiles()), BufferUsages::STORAGE);
        Ok(Self {
            gpu,
            is_software,
            area,
            edges,
            has_ring,
            layout,
            slice_updates,
            batch,
            cells,
            current: 0,
            change_times,
            clock,
        })
    }

    /// The buffer that holds a band as it is now.
    pub fn band_cells(&self, band: usize) -> Buffer {
        self.cells[band][self.current].clone()
    }

    /// The limits for items that each cost as much as reading `rows` rows of a strip.
    pub fn limits(&self, rows: u32) -> ItemLimits {
        /// About what a row costs to read or edit, in cell updates.
        const ROW_UPDATES: u64 = 2048;
        let per_slice = (self.slice_updates / ROW_UPDATES / u64::from(rows)).clamp(64, 1 << 30) as u32;
        ItemLimits { per_slice, per_dispatch: per_slice.min(1 << 21) }
    }

    /// Runs a program with a thread for each item.
    pub async fn run<J: Pod>(
        &mut self,
        program: &'static Program,
        buffers: &[&Buffer],
        items: ItemRanges,
        limits: ItemLimits,
        job: impl FnMut(Items) -> J,
    ) -> Result<()> {
        self.run_kernel(&self.gpu.kernel(program, None)?, buffers, items, limits, job).await
    }

    pub async fn run_kernel<J: Pod>(
        &mut self,
        kernel: &Kernel,
        buffers: &[&Buffer],
        items: ItemRanges,
        limits: ItemLimits,
        job: impl FnMut(Items) -> J,
    ) -> Result<()> {
        self.run_bound(&self.batch.bind(kernel, buffers), items, limits, job).await
    }

    pub async fn run_bound<J: Pod>(
        &mut self,
        binding: &Binding,
        (strips, rows): ItemRanges,
        limits: ItemLimits,
        mut job: impl FnMut(Items) -> J,
    ) -> Result<()> {
        let (first_strip, first_row, rows) = (strips.start, rows.start, rows.end - rows.start);
        let (total, tile_height) = ((strips.end - first_strip) * rows, self.layout.shape.kept_rows());
        for start in (0..total).step_by(limits.per_dispatch as usize) {
            let end = total.min(start + limits.per_dispatch);
            let items = Items { first_strip, first_row, rows, start, end, tile_height, padding: [0; 2] };
            self.batch.make_room(f64::from(end - start) / f64::from(limits.per_slice)).await?;
            self.batch.dispatch(binding, job(items), Groups::Count((end - start).div_ceil(64)));
        }
        Ok(())
    }
}

async fn allocate(gpu: &Gpu, layout: &Layout) -> Result<Vec<[Buffer; 2]>, wgpu::Error> {
    let out_of_memory = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let pair = |band: &Band| ["ping", "pong"].map(|label| gpu.buffer(label, band.bytes(), BufferUsages::STORAGE));
    let cells = layout.bands.iter().map(pair).collect();
    out_of_memory.pop().await.map_or(Ok(cells), Err)
}
