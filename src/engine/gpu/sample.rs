//! Rasters, made from the ping-pong buffers and left on the device.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages};

use super::grid::{GpuGrid, ItemRanges};
use super::layout::{Band, Items, Part};
use super::shape::STRIP_WORDS;
use super::source::{ADD_COUNTS, COUNT_BLOCKS, TO_COVERAGE};
use crate::error::Result;
use crate::world::{Coverage, Raster, Rect, View};

pub const MAP_LEVEL: u32 = 5;

/// A larger raster is made in parts, so that its sums fit in any adapter's binding and take little memory.
const PART_BLOCKS: u64 = 1 << 22;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SampleJob {
    pub band: Band,
    pub items: Items,
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub level: u32,
    pub sum_shift: u32,
    pub now: u32,
    pub stale_age: u32,
}

/// For each band, the population of every 32×32 block: made when first needed, and refreshed where tiles have changed.
#[derive(Default)]
pub struct CountMap {
    bands: Vec<Buffer>,
    /// Tiles that changed at this time or later must be counted again.
    stale_since: u64,
}

/// The blocks of `2^level` that cover a range.
fn covering(range: Range<u32>, level: u32) -> Range<u32> {
    range.start >> level..range.end.div_ceil(1 << level)
}

impl GpuGrid {
    pub async fn raster(&mut self, view: View, map: &mut CountMap) -> Result<Option<Raster>> {
        let Some(blocks) = view.blocks_on(self.area) else { return Ok(None) };
        let (width, height) = (blocks.width as u32, blocks.height as u32);
        let texture = view.on_device.then(|| self.gpu.coverage_texture(width, height));
        let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (part_rows, mut bytes) = ((PART_BLOCKS as u32 / pitch).max(1), Vec::new());
        for top in (0..height).step_by(part_rows as usize) {
            let rows = part_rows.min(height - top);
            let part = Rect { y: blocks.y + i64::from(top), height: rows.into(), ..blocks };
            let buffer = self.coverage(part, view.level, pitch, map).await?;
            let Some(texture) = &texture else {
                let crop = |all: &[u8]| all.chunks(pitch as usize).for_each(|row| bytes.extend(&row[..width as usize]));
                self.batch.read(&buffer, crop).await?;
                continue;
            };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            self.batch.encoder().copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..texture.as_image_copy() },
                wgpu::Extent3d { height: rows, ..texture.size() },
            );
            self.batch.finish().await?;
        }
        let coverage =
            texture.map(|texture| self.gpu.keep_raster(texture)).map_or(Coverage::Bytes(bytes), Coverage::OnDevice);
        Ok(Some(Raster::new(self.area.origin(), blocks, view.level, coverage)))
    }

    /// A byte for each of `blocks`, in rows of `pitch`.
    async fn coverage(&mut self, blocks: Rect, level: u32, pitch: u32, map: &mut CountMap) -> Result<Buffer> {
        let job = SampleJob {
            corner: [blocks.x as u32, blocks.y as u32],
            size: [blocks.width as u32, blocks.height as u32],
            level,
            sum_shift: (2 * level).saturating_sub(30).min(16),
            stale_age: u32::MAX,
            ..SampleJob::zeroed()
        };
        let sums = self.gpu.buffer("block sums", 4 * blocks.cells() as u64, BufferUsages::STORAGE);
        let cells = Rect::new(blocks.x << level, blocks.y << level, blocks.width << level, blocks.height << level);
        if level >= MAP_LEVEL {
            self.refresh_count_map(map).await?;
        }
        for Part { index, band, strips, rows } in self.layout.parts(cells) {
            let job = SampleJob { band, ..job };
            if level < MAP_LEVEL {
                self.count_blocks(index, (strips, covering(rows, level)), job, &sums).await?;
            } else {
                // A thread adds up the counts of a square, which is at most 8×8 of the map's blocks.
                let square = level.min(MAP_LEVEL + 3);
                let columns = covering(cells.x as u32..cells.right().min(band.width.into()) as u32, square);
                let squares = (columns, covering(band.top + rows.start..band.top + rows.end, square));
                let limits = self.limits((1u32 << (square - MAP_LEVEL)).div_ceil(4));
                let job = |items| SampleJob { items, ..job };
                self.run(&ADD_COUNTS, &[&map.bands[index], &sums], squares, limits, job).await?;
            }
        }
        let size = u64::from(pitch) * blocks.height;
        let coverage = self.gpu.buffer("coverage", size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let all = (0..job.size[1], 0..pitch / 4);
        self.run(&TO_COVERAGE, &[&sums, &coverage], all, self.limits(1), |items| SampleJob { items, ..job }).await?;
        Ok(coverage)
    }

    async fn count_blocks(&mut self, band: usize, items: ItemRanges, job: SampleJob, sums: &Buffer) -> Result<()> {
        let buffers = [&self.band_cells(band), &self.change_times.clone(), sums];
        let limits = self.limits((1 << job.level) / 2 + (8 >> job.level));
        self.run(&COUNT_BLOCKS, &buffers, items, limits, |items| SampleJob { items, ..job }).await
    }

    async fn refresh_count_map(&mut self, map: &mut CountMap) -> Result<()> {
        let size = |band: &Band| [band.strips * STRIP_WORDS, band.rows.div_ceil(1 << MAP_LEVEL)];
        if map.bands.is_empty() {
            let buffer = |[x, y]: [u32; 2]| self.gpu.buffer("count map", 4 * u64::from(x * y), BufferUsages::STORAGE);
            *map = CountMap { bands: self.layout.bands.iter().map(size).map(buffer).collect(), stale_since: 1 };
        }
        let since = std::mem::replace(&mut map.stale_since, self.clock.next_change());
        let Some(age) = self.clock.now().checked_sub(since) else { return Ok(()) };
        let (now, stale_age) = (self.clock.now() as u32, u32::try_from(age).unwrap_or(u32::MAX));
        for (index, band) in self.layout.bands.clone().into_iter().enumerate() {
            let (corner, size) = ([0, band.top >> MAP_LEVEL], size(&band));
            let job = SampleJob { band, corner, size, level: MAP_LEVEL, now, stale_age, ..SampleJob::zeroed() };
            self.count_blocks(index, (0..band.strips, 0..size[1]), job, &map.bands[index]).await?;
        }
        Ok(())
    }
}
