//! Counts the changing cells in each block of a view, by stepping tiles and storing nothing.

use std::ops::Range;

use fearless_simd::dispatch;

use super::buffer::{Block, CellBuffer, TILE_HEIGHT, TILE_WIDTH};
use super::sample::CountMap;
use super::tile::Tile;
use crate::engine::cpu::count::{count_blocks, words_of};
use crate::engine::cpu::kernel::{Kernel, LEAD, Row, Sink};
use crate::engine::{Workers, sleep::PassKind};
use crate::world::{Activity, Edges, Rect, Share};

pub struct Preview<'a> {
    pub source: &'a CellBuffer,
    pub edges: Edges,
    pub kernel: &'a Kernel,
    pub pass: PassKind,
    pub workers: &'a Workers,
}

impl Preview<'_> {
    /// Counts the blocks of some `columns` and `rows`, which lie in one tile. `take` gets each row that has been counted,
    /// with its place among `rows`. In the rows that it does not get, nothing is changing.
    fn count(&self, level: u32, columns: Range<usize>, rows: Range<usize>, take: impl FnMut(usize, &[u16])) {
        let rows = rows.start << level..(rows.end << level).min(self.source.height);
        let block = Block { words: words_of(columns.clone(), level), rows };
        let tile = &Tile { source: self.source, edges: self.edges, block, vectors: self.kernel.vectors };
        self.kernel.step_block(tile, self.pass, &mut Counter { tile, level, columns, take });
    }

    /// For a close view, whose blocks are counted afresh.
    pub fn shares(&self, (blocks, level): (Rect, u32)) -> Vec<Share> {
        let (width, left) = (blocks.width as usize, blocks.x as usize);
        let mut shares = vec![Share::NONE; blocks.cells() as usize];
        let mut rest = &mut shares[..];
        let rows = cut(blocks.y as usize..blocks.bottom() as usize, TILE_HEIGHT >> level);
        let jobs = rows.filter_map(|rows| Some((rest.split_off_mut(..rows.len() * width)?, rows))).collect();
        self.workers.for_cells((blocks.cells() as u64) << (2 * level)).each(jobs, |(shares, rows)| {
            for columns in cut(left..left + width, TILE_WIDTH >> level) {
                self.count(level, columns.clone(), rows.clone(), |row, counts| {
                    let shares = shares[row * width + columns.start - left..].iter_mut();
                    shares.zip(counts).for_each(|(share, &count)| *share = Share::of(count.into(), level));
                });
            }
        });
        shares
    }

    /// Puts the changing cells into the spare bits of a fresh count map, in and round the tiles that changed at the
    /// time `since` or later.
    pub fn refresh(&self, map: &mut CountMap, change_times: &[u64], since: u64) {
        let (columns, rows, width) = (self.source.tile_columns(), self.source.tile_rows(), map.width);
        let around = |at: usize, count: usize| [at + count - 1, at, at + 1].map(|at| at % count);
        let is_stale = |column: usize, row: usize| {
            let has_changed = |y: usize| around(column, columns).iter().any(|x| change_times[y * columns + x] >= since);
            around(row, rows).into_iter().any(has_changed)
        };
        let jobs = map.counts.chunks_mut(width * CountMap::TILE.1).enumerate();
        let jobs = jobs.filter(|&(row, _)| (0..columns).any(|column| is_stale(column, row)));
        self.workers.each(jobs.collect(), |(tile_row, entries)| {
            let rows = tile_row * CountMap::TILE.1..tile_row * CountMap::TILE.1 + entries.len() / width;
            for (_, blocks) in cut(0..width, CountMap::TILE.0).enumerate().filter(|&(x, _)| is_stale(x, tile_row)) {
                let in_tile = entries.chunks_mut(width).flat_map(|row| &mut row[blocks.clone()]);
                in_tile.for_each(|entry| *entry = CountMap::population(*entry));
                self.count(CountMap::LEVEL, blocks.clone(), rows.clone(), |row, counts| {
                    for (entry, &count) in entries[row * width + blocks.start..].iter_mut().zip(counts) {
                        *entry |= Activity::root_of(count) << CountMap::POPULATION_BITS;
                    }
                });
            }
        });
    }
}

/// Counts the cells in which a stepped tile differs from the board.
struct Counter<'a, F> {
    tile: &'a Tile<'a>,
    level: u32,
    columns: Range<usize>,
    take: F,
}

impl<F: FnMut(usize, &[u16])> Sink for Counter<'_, F> {
    fn store(&mut self, first: usize, rows: &mut [Row]) {
        let (Tile { source, block, vectors, .. }, level) = (self.tile, self.level);
        let counts = &mut [0; TILE_WIDTH][..self.columns.len()];
        self.tile.trim(rows);
        dispatch!(*vectors, _ => {
            for (row, y) in rows.iter_mut().zip(block.rows.start + first..) {
                row[LEAD..].iter_mut().zip(source.around(block.words.start, y)).for_each(|(new, old)| *new ^= old);
            }
            for (changes, row) in rows.chunks(1 << level).zip(first >> level..) {
                count_blocks(changes.iter().map(|row| &row[LEAD + 1..]), level, self.columns.start, counts);
                (self.take)(row, counts);
            }
        });
    }
}

/// The changing cells that an entry of the count map holds.
#[inline]
pub fn changing(entry: u16) -> u16 {
    (entry >> CountMap::POPULATION_BITS).pow(2)
}

/// The parts of a range between the multiples of `size`.
fn cut(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let parts = range.start / size..range.end.div_ceil(size);
    parts.map(move |part| range.start.max(part * size)..range.end.min((part + 1) * size))
}
