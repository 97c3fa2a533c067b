//! Reading cells back to the host.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    GpuEngine,
    layout::{Band, Items, STRIP_CELLS, STRIP_WORDS},
    source::shader,
};
use crate::{
    device::{
        Access::{Read, Write},
        Program,
    },
    engine::Later,
    error::Result,
    world::{Bitmap, Point, Rect, Span},
};

const READ: Program = Program { entry: "read_cells", source: shader!("read"), buffers: &[(1, Read), (2, Write)] };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ReadJob {
    band: Band,
    items: Items,
    top: u32,
    stride: u32,
}

impl GpuEngine {
    /// Records a read of `area`, which is on the board. The answer is `bitmap` with those cells added.
    pub(super) async fn start_read(&mut self, area: Rect, mut bitmap: Bitmap) -> Result<Later<Bitmap>> {
        let corner = self.grid.area.origin();
        let local = area.moved(Point::default() - corner);
        let parts = self.layout.parts(local);
        let strips = parts[0].strips.clone();
        let stride = (strips.len() as u32 * STRIP_WORDS).next_multiple_of(2);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let words = self.gpu.buffer("cells", 4 * u64::from(stride) * area.height, usage);
        for part in parts {
            let buffers = [&self.source(part.index), &words];
            let job = |items: Items| ReadJob { band: part.band, items, top: local.y as u32, stride };
            self.run(&READ, &buffers, (strips.clone(), part.rows.clone()), self.pace(1), job).await?;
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
