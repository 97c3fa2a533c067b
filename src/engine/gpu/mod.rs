//! The GPU engine: a bit a cell in ping-pong storage buffers, advanced 16 generations a dispatch.
//!
//! Each file here drives the shader of the same name. `shaders/layout.wgsl` describes the bit layout.

mod census;
mod edit;
mod ghosts;
mod layout;
mod read;
mod sample;
mod shape;
mod step;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::Arc};

use async_trait::async_trait;
use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

pub use self::{layout::BAND_BYTES, shape::Shape, step::source as step_shader};
use self::{
    layout::{Band, Items, Layout},
    step::Stepper,
};
use super::{Engine, Grid, Stint, sleep::Clock};
use crate::{
    device::{Batch, Gpu, Groups, Kernel},
    error::Result,
    world::{Bitmap, Census, Detail, Edit, Raster, Rect, View},
};

/// A shader's text: `layout.wgsl` and then the files named.
macro_rules! shader {
    ($($name:literal),+) => {
        concat!(include_str!("../../../shaders/layout.wgsl"), $("\n", include_str!(concat!("../../../shaders/", $name, ".wgsl"))),+)
    };
}
use shader;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub shape: Shape,
    pub sleeping: bool,
    /// The most that one buffer of a band may hold.
    pub band_bytes: u64,
    /// The work in one submission, in cell updates of Life.
    pub slice_updates: u64,
}

pub struct GpuEngine {
    gpu: Arc<Gpu>,
    grid: Grid,
    layout: Layout,
    slice_updates: u64,
    batch: Batch,
    /// Each band's pair of buffers.
    cells: Vec<[Buffer; 2]>,
    /// Which of each pair holds the board.
    side: usize,
    /// For each tile, when it last changed.
    stamps: Buffer,
    clock: Clock,
    stepper: Stepper,
    count_map: sample::CountMap,
}

impl GpuEngine {
    pub fn bytes_for(area: Rect) -> u128 {
        Layout::bytes_for(area)
    }

    pub async fn new(gpu: Arc<Gpu>, grid: Grid, options: Options) -> Result<Self> {
        let band_bytes = options.band_bytes.min(gpu.device.limits().max_storage_buffer_binding_size);
        let layout = Layout::new(grid.area, options.shape, band_bytes)?;
        let out_of_memory = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let pair = |band: &Band| ["ping", "pong"].map(|label| gpu.buffer(label, band.bytes(), BufferUsages::STORAGE));
        let cells = layout.bands.iter().map(pair).collect();
        if out_of_memory.pop().await.is_some() {
            let error = format!(
                "{} has too little free memory for a {}×{} board",
                gpu.info.name, grid.area.width, grid.area.height
            );
            return Err(crate::Error::memory(error).advise("use a smaller board, or --engine cpu"));
        }
        let engine = Self {
            grid,
            slice_updates: options.slice_updates,
            batch: Batch::new(gpu.clone()),
            cells,
            side: 0,
            stamps: gpu.buffer("stamps", 4 * u64::from(layout.tiles()), BufferUsages::STORAGE),
            clock: Clock::new(options.sleeping),
            stepper: Stepper::new(&gpu, &layout),
            count_map: sample::CountMap::default(),
            layout,
            gpu,
        };
        engine.gpu.check().map(|()| engine)
    }

    /// The buffer that holds a band as it is now.
    fn source(&self, band: usize) -> Buffer {
        self.cells[band][self.side].clone()
    }

    /// The most items in a dispatch, when each reads `rows` rows of a strip.
    fn items_a_slice(&self, rows: u32) -> u32 {
        /// About what a row costs to read or edit, in cell updates.
        const ROW_UPDATES: u64 = 2048;
        (self.slice_updates / ROW_UPDATES / u64::from(rows)).clamp(64, 1 << 21) as u32
    }

    /// Runs a kernel with a thread for each of `items`, in slices of `most`.
    async fn run<J: Pod>(
        &mut self,
        kernel: &Kernel,
        buffers: &[(u32, &Buffer)],
        (strips, rows): (Range<u32>, Range<u32>),
        most: u32,
        mut job: impl FnMut(Items) -> J,
    ) -> Result<()> {
        for items in self.layout.items(strips, rows, most) {
            self.batch.dispatch(kernel, job(items), buffers, Groups::Count(items.groups()));
            self.batch.submit().await?;
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Engine for GpuEngine {
    async fn advance(&mut self, stint: Stint) -> Result<u128> {
        self.step(stint).await
    }

    async fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.paint(edit).await
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        self.read_cells(area).await
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.take_census(detail).await
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.sample(view).await
    }

    fn bytes(&self) -> u64 {
        Self::bytes_for(self.grid.area) as u64
    }
}
