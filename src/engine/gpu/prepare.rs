//! The job that comes before each step: listing the tiles that are awake, and refreshing ghost cells and rows.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    GpuEngine,
    layout::{Band, GHOST_ROWS},
    source::shader,
};
use crate::{
    device::{
        Access::{Read, Write},
        Groups, Program,
    },
    engine::sleep::Pass,
    world::Edges,
};

pub const PREPARE: Program = Program {
    entry: "prepare",
    source: shader!("prepare/job", "prepare/wake", "prepare/ghosts"),
    buffers: &[(1, Write), (2, Read), (3, Read), (4, Read), (5, Read), (6, Write), (7, Write)],
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PrepareJob {
    band: Band,
    rows_above: u32,
    rows_below: u32,
    wraps: u32,
    tile_height: u32,
    tile_rows: u32,
    start: u32,
    end: u32,
    slot: u32,
    now: u32,
    waking_age: u32,
    is_repeat: u32,
    copy_threads: u32,
    corner_threads: u32,
    wrap_threads: u32,
    rows_a_thread: u32,
}

impl PrepareJob {
    pub fn groups(&self) -> Groups<'static> {
        Groups::Count(
            (self.end - self.start + self.copy_threads + self.corner_threads + self.wrap_threads).div_ceil(64),
        )
    }
}

impl GpuEngine {
    /// The band's ghosts are refreshed along with its first tiles.
    pub(super) fn prepare_job(&self, pass: Pass, index: usize, tiles: Range<u32>, slot: u32) -> PrepareJob {
        let (layout, wraps) = (&self.layout, self.grid.edges == Edges::Wrap);
        let (band, count) = (layout.bands[index], layout.bands.len());
        let rows = |band: usize, is_past_edge: bool| {
            if count == 1 || is_past_edge && !wraps { 0 } else { layout.bands[band % count].rows }
        };
        let is_first = tiles.start == layout.tiles_of(band).start;
        let threads = |is_needed: bool, threads: u32| if is_first && is_needed { threads } else { 0 };
        // A card is quickest with a row for each thread. A software adapter pays for all the code that a thread skips.
        // Either way the threads must fit in one dispatch, and a thread's rows in one tile.
        let rows_a_thread = if self.is_software || band.rows > 1 << 20 { 32 } else { 1 };
        PrepareJob {
            band,
            rows_above: rows(index + count - 1, index == 0),
            rows_below: rows(index + 1, index + 1 == count),
            wraps: wraps.into(),
            tile_height: layout.shape.kept_rows(),
            tile_rows: layout.tile_rows(),
            start: tiles.start,
            end: tiles.end,
            slot,
            now: pass.time as u32,
            waking_age: u32::try_from(pass.time - pass.wake_since).unwrap_or(u32::MAX),
            is_repeat: pass.is_repeat.into(),
            copy_threads: threads(wraps || count > 1, 2 * GHOST_ROWS * band.strips),
            corner_threads: threads(wraps && count > 1, 2 * GHOST_ROWS),
            wrap_threads: threads(wraps, band.rows.div_ceil(rows_a_thread)),
            rows_a_thread,
        }
    }
}
