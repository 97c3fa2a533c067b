//! Rasters, made from the ping-pong buffers and left on the device.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages};

use super::{
    GpuEngine,
    layout::{Band, Items, STRIP_WORDS},
    shader,
};
use crate::{
    error::Result,
    world::{Coverage, Raster, Rect, View},
};

const MAP_LEVEL: u32 = 5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SampleJob {
    band: Band,
    items: Items,
    corner: [u32; 2],
    size: [u32; 2],
    level: u32,
    scale: u32,
    now: u32,
    stale_age: u32,
}

/// For each band, the population of every 32×32 block: made when first needed, and refreshed where tiles have changed.
#[derive(Default)]
pub struct CountMap {
    bands: Vec<Buffer>,
    stale_since: u64,
}

/// The blocks of `2^level` that cover a range.
fn covering(range: Range<u32>, level: u32) -> Range<u32> {
    range.start >> level..range.end.div_ceil(1 << level)
}

impl GpuEngine {
    pub(super) async fn sample(&mut self, view: View) -> Result<Option<Raster>> {
        let Some(blocks) = view.blocks_on(self.grid.area) else { return Ok(None) };
        let level = view.level;
        let job = SampleJob {
            corner: [blocks.x as u32, blocks.y as u32],
            size: [blocks.width as u32, blocks.height as u32],
            level,
            scale: (2 * level).saturating_sub(30).min(16),
            stale_age: u32::MAX,
            ..SampleJob::zeroed()
        };
        let sums = self.gpu.buffer("block sums", 4 * blocks.cells() as u64, BufferUsages::STORAGE);
        let cells = Rect::new(blocks.x << level, blocks.y << level, blocks.width << level, blocks.height << level);
        if level < MAP_LEVEL {
            for part in self.layout.parts(cells) {
                let job = SampleJob { band: part.band, ..job };
                self.tally(part.index, (part.strips, covering(part.rows, level)), job, &sums).await?;
            }
        } else {
            self.refresh_count_map().await?;
            self.gather(cells, job, &sums).await?;
        }
        let coverage = self.shade(job, &sums, view.on_device).await?;
        Ok(Some(Raster::new(self.grid.area.origin(), blocks, level, coverage)))
    }

    async fn tally(
        &mut self,
        band: usize,
        items: (Range<u32>, Range<u32>),
        job: SampleJob,
        sums: &Buffer,
    ) -> Result<()> {
        let kernel = self.gpu.kernel("tally", shader!("sample"))?;
        let buffers = [(1, &self.source(band)), (2, &self.stamps.clone()), (3, sums)];
        let most = self.items_a_slice((1 << job.level) / 2 + (8 >> job.level));
        self.run(&kernel, &buffers, items, most, |items| SampleJob { items, ..job }).await
    }

    async fn refresh_count_map(&mut self) -> Result<()> {
        let size = |band: &Band| [band.strips * STRIP_WORDS, band.rows.div_ceil(1 << MAP_LEVEL)];
        if self.count_map.bands.is_empty() {
            let bytes = |band: &Band| 4 * u64::from(size(band)[0] * size(band)[1]);
            let buffers =
                self.layout.bands.iter().map(|band| self.gpu.buffer("count map", bytes(band), BufferUsages::STORAGE));
            self.count_map = CountMap { bands: buffers.collect(), stale_since: 1 };
        }
        let since = std::mem::replace(&mut self.count_map.stale_since, self.clock.next_change());
        let Some(age) = self.clock.now().checked_sub(since) else { return Ok(()) };
        for (index, band) in self.layout.bands.clone().into_iter().enumerate() {
            let job = SampleJob {
                band,
                corner: [0, band.top >> MAP_LEVEL],
                size: size(&band),
                level: MAP_LEVEL,
                now: self.clock.now() as u32,
                stale_age: u32::try_from(age).unwrap_or(u32::MAX),
                ..SampleJob::zeroed()
            };
            self.tally(index, (0..band.strips, 0..job.size[1]), job, &self.count_map.bands[index].clone()).await?;
        }
        Ok(())
    }

    async fn gather(&mut self, cells: Rect, job: SampleJob, sums: &Buffer) -> Result<()> {
        let kernel = self.gpu.kernel("gather", shader!("sample"))?;
        let square = job.level.min(MAP_LEVEL + 3);
        for part in self.layout.parts(cells) {
            let columns = covering(cells.x as u32..cells.right().min(part.band.width.into()) as u32, square);
            let rows = covering(part.band.top + part.rows.start..part.band.top + part.rows.end, square);
            let buffers = [(4, &self.count_map.bands[part.index].clone()), (5, sums)];
            let most = 4 * self.items_a_slice(1 << (square - MAP_LEVEL)).min(1 << 19);
            self.run(&kernel, &buffers, (columns, rows), most, |items| SampleJob { band: part.band, items, ..job })
                .await?;
        }
        Ok(())
    }

    async fn shade(&mut self, job: SampleJob, sums: &Buffer, on_device: bool) -> Result<Coverage> {
        let kernel = self.gpu.kernel("shade", shader!("sample"))?;
        let [width, height] = job.size;
        let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let shades =
            self.gpu.buffer("shades", u64::from(pitch * height), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let job = |items: Items| SampleJob { items, ..job };
        self.run(&kernel, &[(3, sums), (6, &shades)], (0..height, 0..pitch / 4), 1 << 21, job).await?;
        if !on_device {
            let crop =
                |bytes: &[u8]| bytes.chunks(pitch as usize).flat_map(|row| &row[..width as usize]).copied().collect();
            return self.batch.read(&shades, crop).await.map(Coverage::Bytes);
        }
        let texture = self.gpu.coverage_texture(width, height);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let source = wgpu::TexelCopyBufferInfo { buffer: &shades, layout };
        self.batch.encoder().copy_buffer_to_texture(source, texture.as_image_copy(), texture.size());
        self.batch.finish().await.map(|()| Coverage::Texture(texture, self.gpu.device.clone()))
    }
}
