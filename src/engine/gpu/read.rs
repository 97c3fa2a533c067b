//! Reading cells back to the host.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    GpuEngine,
    layout::{Band, Items, STRIP_CELLS, STRIP_WORDS},
    shader,
};
use crate::{
    device::{
        Access::{Read, Write},
        Program,
    },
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
    pub(super) async fn read_cells(&mut self, area: Rect) -> Result<Bitmap> {
        let corner = self.grid.area.origin();
        let mut bitmap = Bitmap::new(area);
        for strip in area.intersection(self.grid.area).into_iter().flat_map(Rect::strips) {
            let local = strip.moved(Point::default() - corner);
            let parts = self.layout.parts(local);
            let strips = parts[0].strips.clone();
            let stride = (strips.len() as u32 * STRIP_WORDS).next_multiple_of(2);
            let words = self.gpu.buffer(
                "cells",
                4 * u64::from(stride) * strip.height,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            );
            for part in parts {
                let buffers = [&self.source(part.index), &words];
                let job = |items: Items| ReadJob { band: part.band, items, top: local.y as u32, stride };
                self.run(&READ, &buffers, (strips.clone(), part.rows.clone()), self.pace(1), job).await?;
            }
            let left = corner.x + i64::from(strips.start * STRIP_CELLS);
            let copy = |bytes: &[u8]| {
                for (row, y) in bytemuck::cast_slice(bytes).chunks(stride as usize / 2).zip(strip.y..) {
                    bitmap.add(Span { start: Point::new(left, y), words: row });
                }
            };
            self.batch.read(&words, copy).await?;
        }
        Ok(bitmap)
    }
}
