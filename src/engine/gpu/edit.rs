//! Edits, run where the cells are. Only a stamp uploads more than a few bytes.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    GpuEngine,
    layout::{Band, Items},
    source::shader,
};
use crate::{
    device::{
        Access::{Read, Write},
        Program,
    },
    error::Result,
    world::{Edit, Paint, Point, Rect},
};

const EDIT: Program =
    Program { entry: "edit", source: shader!("soup", "edit"), buffers: &[(1, Write), (2, Write), (3, Read)] };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct EditJob {
    band: Band,
    items: Items,
    paint: u32,
    time: u32,
    left: u32,
    right: u32,
    offset: [u32; 2],
    seed: u64,
    density: u32,
    bitmap_stride: u32,
}

impl GpuEngine {
    pub(super) async fn paint(&mut self, edit: &Edit) -> Result<()> {
        let Some(area) = edit.area.intersection(self.grid.area) else { return Ok(()) };
        let job = EditJob { time: self.clock.edit() as u32, ..EditJob::zeroed() };
        let origin = edit.area.origin();
        match &edit.paint {
            Paint::Fill(live) => self.paint_area(area, origin, EditJob { paint: (*live).into(), ..job }, &[0]).await?,
            Paint::Invert => self.paint_area(area, origin, EditJob { paint: 2, ..job }, &[0]).await?,
            Paint::Soup(soup) => {
                let job = EditJob { paint: 3, seed: soup.seed, density: soup.density.units(), ..job };
                self.paint_area(area, origin, job, &[0]).await?;
            }
            Paint::Add(bitmap) => {
                let job = EditJob { paint: 4, bitmap_stride: bitmap.stride() as u32, ..job };
                for strip in bitmap.area().strips() {
                    let Some(part) = strip.intersection(area) else { continue };
                    self.paint_area(part, strip.origin(), job, bitmap.rows(strip.y..strip.bottom())).await?;
                    // Each strip's upload is held until its slice has run.
                    self.batch.submit().await?;
                }
            }
        }
        Ok(())
    }

    /// `origin` is the corner of the soup, or of the bitmap in `words`.
    async fn paint_area(&mut self, area: Rect, origin: Point, job: EditJob, words: &[u64]) -> Result<()> {
        let bitmap =
            self.gpu.buffer("bitmap", size_of_val(words) as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        self.gpu.queue.write_buffer(&bitmap, 0, bytemuck::cast_slice(words));
        let (corner, change_times) = (self.grid.area.origin(), self.change_times.clone());
        let (area, offset) = (area.moved(Point::default() - corner), corner - origin);
        let job = EditJob {
            left: area.x as u32,
            right: area.right() as u32,
            offset: [offset.x as u32, offset.y as u32],
            ..job
        };
        for part in self.layout.parts(area) {
            let buffers = [&self.source(part.index), &change_times, &bitmap];
            let job = |items: Items| EditJob { band: part.band, items, ..job };
            self.run(&EDIT, &buffers, (part.strips.clone(), part.rows.clone()), self.pace(2), job).await?;
        }
        Ok(())
    }
}
