//! Measures the live cells in each block of a view of the CPU engine's board.

use fearless_simd::{Level, dispatch};

use super::buffer::{CellBuffer, TILE_HEIGHT, TILE_WIDTH};
use crate::engine::Workers;
use crate::engine::cpu::count::count_blocks;
use crate::error::Result;
use crate::memory;
use crate::world::Rect;

/// What `measure` makes of each block's population. The cells are counted afresh, which suits a close view: it has few.
pub fn from_cells<T: Clone + Default + Send>(
    source: &CellBuffer,
    (blocks, level): (Rect, u32),
    workers: &Workers,
    vectors: Level,
    measure: impl Fn(u16) -> T + Sync,
) -> Vec<T> {
    by_rows(blocks, &workers.for_cells((blocks.cells() as u64) << (2 * level)), |y, row| {
        let mut counts = vec![0; row.len()];
        dispatch!(vectors, _ => count_live(source, level, y, blocks.x as usize, &mut counts));
        row.iter_mut().zip(counts).for_each(|(out, count)| *out = measure(count));
    })
}

/// Counts the live cells of one of the board's rows of blocks, from block `first` on.
#[inline(always)]
fn count_live(source: &CellBuffer, level: u32, block_row: usize, first: usize, counts: &mut [u16]) {
    let rows = block_row << level..((block_row + 1) << level).min(source.height);
    count_blocks(rows.map(|y| &source.row(y)[first >> (6 - level)..]), level, first, counts);
}

fn by_rows<T: Clone + Default + Send>(
    blocks: Rect,
    workers: &Workers,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    const ROWS_PER_JOB: usize = 16;
    let (width, mut all) = (blocks.width as usize, vec![T::default(); blocks.cells() as usize]);
    workers.each(all.chunks_mut(width * ROWS_PER_JOB).enumerate().collect(), |(job, rows)| {
        rows.chunks_mut(width).zip(blocks.y as usize + job * ROWS_PER_JOB..).for_each(|(row, y)| fill(y, row));
    });
    all
}

/// The population of every 32×32 block, made when first needed and refreshed only where tiles have changed.
#[derive(Default)]
pub struct CountMap {
    /// The bits above a population are `activity.rs`'s, and a recount clears them.
    pub counts: Vec<u16>,
    pub width: usize,
    stale_since: u64,
}

impl CountMap {
    pub const LEVEL: u32 = 5;
    pub const POPULATION_BITS: u32 = 2 * Self::LEVEL + 1;
    /// The columns and rows of blocks in a tile.
    pub const TILE: (usize, usize) = (TILE_WIDTH / Self::SIDE, TILE_HEIGHT / Self::SIDE);
    const SIDE: usize = 1 << Self::LEVEL;

    pub fn bytes_for(area: Rect) -> u128 {
        2 * u128::from(area.width.div_ceil(Self::SIDE as u64)) * u128::from(area.height.div_ceil(Self::SIDE as u64))
    }

    #[inline]
    pub fn population(entry: u16) -> u16 {
        entry % (1 << Self::POPULATION_BITS)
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
        if self.counts.is_empty() {
            self.width = source.width.div_ceil(Self::SIDE);
            (self.counts, self.stale_since) = (memory::zeroed(self.width * source.height.div_ceil(Self::SIDE))?, 1);
        }
        let (width, since) = (self.width, std::mem::replace(&mut self.stale_since, next_change));
        let rows =
            self.counts.chunks_mut(width * Self::TILE.1).zip(change_times.chunks(source.tile_columns())).enumerate();
        let stale = rows.filter(|(_, (_, change_times))| change_times.iter().any(|&time| time >= since));
        workers.each(stale.collect(), |(tile_row, (counts, change_times))| {
            let mut first = 0;
            for run in change_times.chunk_by(|&a, &b| (a >= since) == (b >= since)) {
                let blocks = first..(first + run.len() * Self::TILE.0).min(width);
                first = blocks.end;
                for (row, y) in counts.chunks_mut(width).zip(tile_row * Self::TILE.1..).filter(|_| run[0] >= since) {
                    dispatch!(vectors, _ => count_live(source, Self::LEVEL, y, blocks.start, &mut row[blocks.clone()]));
                }
            }
        });
        Ok(())
    }

    /// For each block of a view, what `measure` makes of the sum of `count` over the entries that it covers.
    pub fn add_up<T: Clone + Default + Send>(
        &self,
        (blocks, level): (Rect, u32),
        workers: &Workers,
        count: impl Fn(u16) -> u16 + Sync,
        measure: impl Fn(u64) -> T + Sync,
    ) -> Vec<T> {
        let (shift, height) = (level - Self::LEVEL, self.counts.len() / self.width);
        let part = |block: usize, limit: usize| {
            let edge = |block: usize| ((block as u64) << shift).min(limit as u64) as usize;
            edge(block)..edge(block + 1)
        };
        by_rows(blocks, &workers.for_cells(self.counts.len() as u64 * 16), |y, measures| {
            let columns = part(blocks.x as usize, self.width).start..part(blocks.right() as usize - 1, self.width).end;
            let mut sums = vec![0u64; columns.len()];
            for row in part(y, height) {
                let entries = &self.counts[row * self.width..][columns.clone()];
                sums.iter_mut().zip(entries).for_each(|(sum, &entry)| *sum += u64::from(count(entry)));
            }
            for (out, sums) in measures.iter_mut().zip(sums.chunks(part(0, self.width).len())) {
                *out = measure(sums.iter().sum());
            }
        })
    }
}
