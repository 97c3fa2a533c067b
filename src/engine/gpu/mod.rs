//! The GPU engine: a bit a cell in ping-pong storage buffers, advanced 16 generations a dispatch.
//!
//! Most files here drive the shader of the same name. `shaders/layout.wgsl` describes the bit layout.

mod census;
mod edit;
mod layout;
mod maker;
mod prepare;
mod read;
mod sample;
mod shape;
mod source;
mod step;
#[cfg(test)]
mod tests;
pub mod tuning;

use std::{ops::Range, sync::Arc};

use async_trait::async_trait;
use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use self::{
    layout::{Band, DEFAULT_BAND_BYTES, Items, Layout},
    step::Stepper,
};
use super::{Engine, Grid, StepRequest, sleep::Clock};
use crate::{
    device::{Batch, Gpu, Groups, Program},
    error::{Advice, Error, ErrorKind, Result},
    memory::Lease,
    progress::Progress,
    world::{Bitmap, Census, Detail, Edit, Raster, Rect, View},
};

pub use self::{
    layout::band_bytes,
    maker::{GpuMaker, is_worth_using, tuned_filling_side},
    shape::Shape,
    source::{kernel_version, step_shader},
};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub shape: Shape,
    pub sleeping: bool,
    /// The most that one buffer of a band may hold, where the adapter allows as much.
    pub band_bytes: u64,
    /// The work in one submission, in cell updates of Life.
    pub slice_updates: u64,
}

const NAME: &str = "gpu";

pub struct GpuEngine {
    gpu: Arc<Gpu>,
    is_software: bool,
    grid: Grid,
    layout: Layout,
    slice_updates: u64,
    batch: Batch,
    /// Each band's pair of buffers.
    cells: Vec<[Buffer; 2]>,
    /// Which of each pair holds the board.
    side: usize,
    /// For each tile, when it last changed.
    change_times: Buffer,
    clock: Clock,
    stepper: Stepper,
    count_map: sample::CountMap,
    lease: Lease,
}

impl GpuEngine {
    /// Bands are as large as the options and the adapter allow, unless the card has no free runs of memory that long.
    pub async fn new(gpu: Arc<Gpu>, grid: Grid, options: Options) -> Result<Self> {
        let band_bytes = options.band_bytes.min(gpu.largest_binding());
        let layout = Layout::new(grid.area, options.shape, band_bytes)?;
        let has_large_bands = layout.bands[0].bytes() > DEFAULT_BAND_BYTES;
        match Self::with_layout(gpu.clone(), grid, options, layout).await {
            Err(error) if error.kind() == ErrorKind::Memory && has_large_bands => {
                let layout = Layout::new(grid.area, options.shape, DEFAULT_BAND_BYTES).map_err(|_| error)?;
                Self::with_layout(gpu, grid, options, layout).await
            }
            result => result,
        }
    }

    async fn with_layout(gpu: Arc<Gpu>, grid: Grid, options: Options, layout: Layout) -> Result<Self> {
        let out_of_memory = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let pair = |band: &Band| ["ping", "pong"].map(|label| gpu.buffer(label, band.bytes(), BufferUsages::STORAGE));
        let cells = layout.bands.iter().map(pair).collect();
        if let Some(refusal) = out_of_memory.pop().await {
            let error = format!(
                "{} has too little free memory for a {}×{} board",
                gpu.info.name, grid.area.width, grid.area.height
            );
            return Err(Error::memory(error)
                .caused_by(refusal)
                .advise("use a smaller board")
                .or_advise(Advice::UseEngine("cpu".into())));
        }
        let engine = Self {
            is_software: gpu.is_software(),
            grid,
            slice_updates: options.slice_updates,
            batch: Batch::new(gpu.clone())?,
            cells,
            side: 0,
            change_times: gpu.buffer("change_times", 4 * u64::from(layout.tiles()), BufferUsages::STORAGE),
            clock: Clock::new(options.sleeping),
            stepper: Stepper::new(&gpu, &layout),
            count_map: sample::CountMap::default(),
            lease: Lease::default(),
            layout,
            gpu,
        };
        engine.gpu.check().map(|()| engine)
    }

    pub fn set_slice_updates(&mut self, slice_updates: u64) {
        self.slice_updates = slice_updates;
    }

    pub fn bands(&self) -> usize {
        self.cells.len()
    }

    /// How many there have been, not counting the one that signs each slice.
    pub fn dispatches(&self) -> u64 {
        self.batch.dispatches
    }

    /// The buffer that holds a band as it is now.
    fn source(&self, band: usize) -> Buffer {
        self.cells[band][self.side].clone()
    }

    /// For items that each read `rows` rows of a strip.
    fn pace(&self, rows: u32) -> Pace {
        /// About what a row costs to read or edit, in cell updates.
        const ROW_UPDATES: u64 = 2048;
        let a_slice = (self.slice_updates / ROW_UPDATES / u64::from(rows)).clamp(64, 1 << 30) as u32;
        Pace { a_slice, a_dispatch: a_slice.min(1 << 21) }
    }

    /// Runs a program with a thread for each of `items`.
    async fn run<J: Pod>(
        &mut self,
        program: &'static Program,
        buffers: &[&Buffer],
        (strips, rows): (Range<u32>, Range<u32>),
        pace: Pace,
        mut job: impl FnMut(Items) -> J,
    ) -> Result<()> {
        let binding = self.batch.bind(&self.gpu.kernel(program, None)?, buffers);
        for items in self.layout.items(strips, rows, pace.a_dispatch) {
            self.batch.make_room(f64::from(items.end - items.start) / f64::from(pace.a_slice)).await?;
            self.batch.dispatch(&binding, job(items), Groups::Count(items.groups()));
        }
        Ok(())
    }
}

/// How many items go into a slice, and the most in one dispatch.
#[derive(Clone, Copy)]
struct Pace {
    a_slice: u32,
    a_dispatch: u32,
}

#[async_trait(?Send)]
impl Engine for GpuEngine {
    fn name(&self) -> &'static str {
        NAME
    }

    fn area(&self) -> Option<Rect> {
        Some(self.grid.area)
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        self.step(request).await
    }

    async fn start_edit(&mut self, edit: &Edit, _: Progress<'_>) -> Result<()> {
        self.paint(edit).await
    }

    async fn finish(&mut self) -> Result<()> {
        self.batch.finish().await
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(area);
        for strip in area.intersection(self.grid.area).into_iter().flat_map(Rect::strips) {
            let later = self.start_read(strip, bitmap).await?;
            self.batch.finish().await?;
            bitmap = later.await?;
        }
        Ok(bitmap)
    }

    #[cfg(any(test, feature = "window"))]
    async fn read_later(&mut self, area: Rect) -> Result<super::Later<Bitmap>> {
        match area.intersection(self.grid.area) {
            Some(part) => self.start_read(part, Bitmap::new(area)).await,
            None => Ok(Box::pin(std::future::ready(Ok(Bitmap::new(area))))),
        }
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.take_census(detail).await
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.sample(view).await
    }
}
