//! Rasters of the CPU engine's board.

use fearless_simd::{Level, dispatch};

use super::buffer::{CellBuffer, TILE_HEIGHT, TILE_WIDTH};
use crate::engine::Workers;
use crate::error::Result;
use crate::memory;
use crate::world::{Coverage, Raster, Rect};

/// For each level, the low half of every field of `2 << level` bits.
const HALVES: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Counts one row of blocks of side `2^level`, up to level 5, into `counts`, which starts at block `first`.
///
/// All the blocks in a word are counted at once. Even and odd ones are kept apart, which gives each room for its sum.
#[inline(always)]
fn count_row(source: &CellBuffer, level: u32, block_row: usize, first: usize, counts: &mut [u16]) {
    let (side, per_word) = (1 << level, 64 >> level);
    let words = first / per_word..(first + counts.len()).div_ceil(per_word);
    let (mut even, mut odd) = (vec![0u64; words.len()], vec![0u64; words.len()]);
    for y in block_row * side..((block_row + 1) * side).min(source.height) {
        for ((&word, even), odd) in source.row(y)[words.clone()].iter().zip(&mut even).zip(&mut odd) {
            let mut fields = word;
            for (step, half) in HALVES[..5].iter().enumerate() {
                fields = if (step as u32) < level { (fields & half) + (fields >> (1 << step) & half) } else { fields };
            }
            *even += fields & HALVES[level as usize];
            *odd += fields >> side & HALVES[level as usize];
        }
    }
    for (count, block) in counts.iter_mut().zip(first % per_word..) {
        let sums = if block % 2 == 0 { &even } else { &odd };
        *count = (sums[block >> (6 - level)] >> (((block & !1) << level) % 64) & u64::MAX >> (64 - 2 * side)) as u16;
    }
}

/// Counts the cells afresh, which suits a close view, since it has few.
pub fn from_cells(source: &CellBuffer, blocks: Rect, level: u32, workers: &Workers, vectors: Level) -> Coverage {
    shade_rows(blocks, &workers.for_cells((blocks.cells() as u64) << (2 * level)), |y, shades| {
        let mut counts = vec![0; shades.len()];
        dispatch!(vectors, _ => count_row(source, level, y, blocks.x as usize, &mut counts));
        for (shade, count) in shades.iter_mut().zip(counts) {
            *shade = ((u32::from(count) * 255 + (1 << (2 * level)) - 1) >> (2 * level)) as u8;
        }
    })
}

fn shade_rows(blocks: Rect, workers: &Workers, shade_row: impl Fn(usize, &mut [u8]) + Sync + Send) -> Coverage {
    const ROWS_PER_JOB: usize = 16;
    let width = blocks.width as usize;
    let mut shades = vec![0; blocks.cells() as usize];
    workers.each(shades.chunks_mut(width * ROWS_PER_JOB).enumerate().collect(), |(job, rows)| {
        rows.chunks_mut(width).zip(blocks.y as usize + job * ROWS_PER_JOB..).for_each(|(row, y)| shade_row(y, row));
    });
    Coverage::Bytes(shades)
}

/// The population of every 32×32 block, made when first needed and refreshed only where tiles have changed.
#[derive(Default)]
pub struct CountMap {
    counts: Vec<u16>,
    width: usize,
    stale_since: u64,
}

impl CountMap {
    pub const LEVEL: u32 = 5;
    const SIDE: usize = 1 << Self::LEVEL;

    pub fn bytes_for(area: Rect) -> u128 {
        2 * u128::from(area.width.div_ceil(Self::SIDE as u64)) * u128::from(area.height.div_ceil(Self::SIDE as u64))
    }

    /// Recounts the tiles that have changed. `next_change` is the earliest time that a later change can carry.
    pub fn refresh(
        &mut self,
        source: &CellBuffer,
        change_times: &[u64],
        next_change: u64,
        workers: &Workers,
        vectors: Level,
    ) -> Result<()> {
        const TILE: (usize, usize) = (TILE_WIDTH / CountMap::SIDE, TILE_HEIGHT / CountMap::SIDE);
        if self.counts.is_empty() {
            self.width = source.width.div_ceil(Self::SIDE);
            (self.counts, self.stale_since) = (memory::zeroed(self.width * source.height.div_ceil(Self::SIDE))?, 1);
        }
        let (width, since) = (self.width, std::mem::replace(&mut self.stale_since, next_change));
        let rows = self.counts.chunks_mut(width * TILE.1).zip(change_times.chunks(source.tile_columns())).enumerate();
        let stale = rows.filter(|(_, (_, change_times))| change_times.iter().any(|&time| time >= since));
        workers.each(stale.collect(), |(tile_row, (counts, change_times))| {
            let mut first = 0;
            for run in change_times.chunk_by(|&a, &b| (a >= since) == (b >= since)) {
                let blocks = first..(first + run.len() * TILE.0).min(width);
                first = blocks.end;
                for (row, y) in counts.chunks_mut(width).zip(tile_row * TILE.1..).filter(|_| run[0] >= since) {
                    dispatch!(vectors, _ => count_row(source, Self::LEVEL, y, blocks.start, &mut row[blocks.clone()]));
                }
            }
        });
        Ok(())
    }

    pub fn coverage(&self, blocks: Rect, level: u32, workers: &Workers) -> Coverage {
        let (shift, height) = (level - Self::LEVEL, self.counts.len() / self.width);
        let part = |block: usize, limit: usize| {
            let edge = |block: usize| ((block as u64) << shift).min(limit as u64) as usize;
            edge(block)..edge(block + 1)
        };
        shade_rows(blocks, &workers.for_cells(self.counts.len() as u64 * 16), |y, shades| {
            let columns = part(blocks.x as usize, self.width).start..part(blocks.right() as usize - 1, self.width).end;
            let mut sums = vec![0u64; columns.len()];
            for row in part(y, height) {
                let counts = &self.counts[row * self.width..][columns.clone()];
                sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum += u64::from(count));
            }
            for (shade, sums) in shades.iter_mut().zip(sums.chunks(part(0, self.width).len())) {
                *shade = Raster::shade(sums.iter().sum(), level);
            }
        })
    }
}
