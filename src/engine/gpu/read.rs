//! Reading cells back to the host.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::grid::GpuGrid;
use super::layout::{Band, Items};
use super::shape::{STRIP_CELLS, STRIP_WORDS};
use super::source::READ;
use crate::engine::Later;
use crate::error::Result;
use crate::world::{Bitmap, Point, Rect, Span};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ReadJob {
    pub band: Band,
    pub items: Items,
    pub top: u32,
    pub stride: u32,
}

impl GpuGrid {
    /// Records a read of `area`. The answer is `bitmap` with those cells added.
    pub async fn start_read(&mut self, area: Rect, mut bitmap: Bitmap) -> Result<Later<Bitmap>> {
        let Some(area) = area.intersection(self.area) else { return Ok(Box::pin(std::future::ready(Ok(bitmap)))) };
        let corner = self.area.origin();
        let local = area.moved(Point::default() - corner);
        let parts = self.layout.parts(local);
        let strips = parts[0].strips.clone();
        let stride = (strips.len() as u32 * STRIP_WORDS).next_multiple_of(2);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let words = self.gpu.buffer("cells", 4 * u64::from(stride) * area.height, usage);
        for part in parts {
            let buffers = [&self.band_cells(part.index), &words];
            let job = |items: Items| ReadJob { band: part.band, items, top: local.y as u32, stride };
            self.run(&READ, &buffers, (part.strips, part.rows), self.limits(1), job).await?;
        }
        let left = corner.x + i64::from(strips.start * STRIP_CELLS);
        Ok(Box::pin(self.batch.read_later(&words, move |bytes| {
            for (row, y) in bytemuck::cast_slice(bytes).chunks(stride as usize / 2).zip(area.y..) {
                bitmap.add(Span { start: Point::new(left, y), words: row });
            }
            bitmap
        })))
    }
}
