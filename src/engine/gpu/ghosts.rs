//! Refreshing ghost cells and rows before a pass.

use bytemuck::{Pod, Zeroable};
use wgpu::Buffer;

use super::{
    GpuEngine,
    layout::{Band, GHOST_ROWS, Items},
    shader,
};
use crate::{
    device::{Batch, Groups},
    error::Result,
    world::Edges,
};

/// That one thread gives their ghost cells.
const ROWS: u32 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GhostsJob {
    band: Band,
    items: Items,
    rows_above: u32,
    rows_below: u32,
}

impl GpuEngine {
    /// Ghost rows are copied with their ghost cells, so those come first.
    pub(super) async fn refresh_ghosts(&mut self) -> Result<()> {
        let (count, wraps, strips) = (self.cells.len(), self.grid.edges == Edges::Wrap, self.layout.strips);
        for index in (0..count).filter(|_| wraps) {
            let size = (1, self.layout.bands[index].rows.div_ceil(ROWS));
            self.record_ghosts("wrap_columns", index, size, &[(1, &self.source(index)), (4, &self.stamps.clone())])
                .await?;
        }
        if count == 1 && wraps {
            self.record_ghosts("wrap_rows", 0, (strips, 2 * GHOST_ROWS), &[(1, &self.source(0))]).await?;
        }
        for index in (0..count).filter(|_| count > 1) {
            let [above, own, below] = [index + count - 1, index, index + 1].map(|band| self.source(band % count));
            self.record_ghosts("copy_rows", index, (strips, 2 * GHOST_ROWS), &[(1, &own), (2, &above), (3, &below)])
                .await?;
        }
        Ok(())
    }

    /// This is little work, so it shares a slice with the start of the pass.
    async fn record_ghosts(
        &mut self,
        entry: &'static str,
        index: usize,
        size: (u32, u32),
        buffers: &[(u32, &Buffer)],
    ) -> Result<()> {
        let (kernel, count) = (self.gpu.kernel(entry, shader!("ghosts"))?, self.cells.len());
        let rows = |band: usize, is_past_edge: bool| {
            if is_past_edge && self.grid.edges == Edges::Dead { 0 } else { self.layout.bands[band % count].rows }
        };
        let (rows_above, rows_below) = (rows(index + count - 1, index == 0), rows(index + 1, index + 1 == count));
        for items in self.layout.items(0..size.0, 0..size.1, 1 << 21) {
            let job = GhostsJob { band: self.layout.bands[index], items, rows_above, rows_below };
            self.batch.dispatch(&kernel, job, buffers, Groups::Count(items.groups()));
            if self.batch.dispatches() >= Batch::CAPACITY / 2 {
                self.batch.submit().await?;
            }
        }
        Ok(())
    }
}
