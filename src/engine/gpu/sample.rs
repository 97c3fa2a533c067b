//! Rasters, made from the ping-pong buffers and left on the device.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages};

use super::{
    GpuEngine,
    layout::{Band, Items, STRIP_WORDS},
    source::shader,
};
use crate::{
    device::{
        Access::{Read, Write},
        Program,
    },
    error::Result,
    world::{Coverage, Raster, Rect, View},
};

const TALLY: Program =
    Program { entry: "tally", source: shader!("sample"), buffers: &[(1, Read), (2, Read), (3, Write)] };
const GATHER: Program = Program { entry: "gather", source: shader!("sample"), buffers: &[(4, Read), (5, Write)] };
const SHADE: Program = Program { entry: "shade", source: shader!("sample"), buffers: &[(3, Write), (6, Write)] };

const MAP_LEVEL: u32 = 5;

/// A larger raster is made in parts, so that its sums fit in any adapter's binding and take little memory.
const PART_BLOCKS: u64 = 1 << 22;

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
        let (width, height) = (blocks.width as u32, blocks.height as u32);
        let texture = view.on_device.then(|| self.gpu.coverage_texture(width, height));
        let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (part_rows, mut bytes) = ((PART_BLOCKS as u32 / pitch).max(1), Vec::new());
        for top in (0..height).step_by(part_rows as usize) {
            let rows = part_rows.min(height - top);
            let part = Rect { y: blocks.y + i64::from(top), height: rows.into(), ..blocks };
            let shades = self.shades(part, view.level, pitch).await?;
            let Some(texture) = &texture else {
                let crop =
                    |shades: &[u8]| shades.chunks(pitch as usize).for_each(|row| bytes.extend(&row[..width as usize]));
                self.batch.read(&shades, crop).await?;
                continue;
            };
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
            self.batch.encoder().copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &shades, layout },
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..texture.as_image_copy() },
                wgpu::Extent3d { height: rows, ..texture.size() },
            );
            self.batch.finish().await?;
        }
        let coverage =
            texture.map_or(Coverage::Bytes(bytes), |texture| Coverage::OnDevice(self.gpu.keep_raster(texture)));
        Ok(Some(Raster::new(self.grid.area.origin(), blocks, view.level, coverage)))
    }

    /// A byte for each of `blocks`, in rows of `pitch`.
    async fn shades(&mut self, blocks: Rect, level: u32, pitch: u32) -> Result<Buffer> {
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
        let size = u64::from(pitch) * blocks.height;
        let shades = self.gpu.buffer("shades", size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let all = (0..job.size[1], 0..pitch / 4);
        self.run(&SHADE, &[&sums, &shades], all, self.pace(1), |items| SampleJob { items, ..job }).await?;
        Ok(shades)
    }

    async fn tally(
        &mut self,
        band: usize,
        items: (Range<u32>, Range<u32>),
        job: SampleJob,
        sums: &Buffer,
    ) -> Result<()> {
        let (buffers, pace) = (
            [&self.source(band), &self.change_times.clone(), sums],
            self.pace((1 << job.level) / 2 + (8 >> job.level)),
        );
        self.run(&TALLY, &buffers, items, pace, |items| SampleJob { items, ..job }).await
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
        let square = job.level.min(MAP_LEVEL + 3);
        for part in self.layout.parts(cells) {
            let columns = covering(cells.x as u32..cells.right().min(part.band.width.into()) as u32, square);
            let rows = covering(part.band.top + part.rows.start..part.band.top + part.rows.end, square);
            let buffers = [&self.count_map.bands[part.index].clone(), sums];
            let pace = self.pace((1u32 << (square - MAP_LEVEL)).div_ceil(4));
            self.run(&GATHER, &buffers, (columns, rows), pace, |items| SampleJob { band: part.band, items, ..job })
                .await?;
        }
        Ok(())
    }
}
