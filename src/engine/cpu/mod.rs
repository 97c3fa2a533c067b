//! The CPU engine: a bit a cell, stepped with vector instructions, a cache-sized tile at a time, on all cores.

mod interpreter;
mod kernel;
mod lanes;
mod logic;
mod plane;
mod sample;
mod tile;
mod workers;

use std::ops::Range;

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

pub use self::workers::Workers;
use self::{
    kernel::Kernel,
    plane::Plane,
    sample::CountMap,
    tile::{Spill, Tile},
};
use super::{
    Engine, Grid, Stint,
    sleep::{Clock, Pass},
};
use crate::{
    error::Result,
    world::{Bitmap, Census, Detail, Edges, Edit, Point, Raster, Rect, Span, View},
};

#[derive(Clone)]
pub struct Options {
    pub workers: Workers,
    pub level: Level,
    pub sleeping: bool,
}

/// The vector instruction sets that this machine has, from the widest, each with its name.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let vector = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let vector =
        [(if cfg!(target_arch = "aarch64") { "neon" } else { "simd128" }, (!best.is_fallback()).then_some(best))];
    let vector = vector.into_iter().filter_map(|(name, level)| Some((name, level?)));
    vector.chain([("portable", Level::fallback())]).collect()
}

pub struct Cpu {
    grid: Grid,
    options: Options,
    source: Plane,
    target: Plane,
    clock: Clock,
    /// For each tile, row by row.
    stamps: Vec<u64>,
    /// The tiles that the present pass has yet to do.
    awake: Vec<bool>,
    /// For each tile, which neighbours its last change can reach.
    spills: Vec<Spill>,
    kernel: Option<Kernel>,
    counts: CountMap,
}

impl Cpu {
    pub fn bytes_for(area: Rect) -> u128 {
        2 * Plane::bytes_for(area) + CountMap::bytes_for(area)
    }

    pub fn new(grid: Grid, options: Options) -> Result<Self> {
        let (source, target) = (Plane::new(grid.area)?, Plane::new(grid.area)?);
        let tiles = source.tile_columns() * source.tile_rows();
        let (clock, counts) = (Clock::new(options.sleeping), CountMap::default());
        Ok(Self {
            grid,
            options,
            source,
            target,
            clock,
            stamps: vec![0; tiles],
            awake: vec![false; tiles],
            spills: vec![Spill::ALL; tiles],
            kernel: None,
            counts,
        })
    }

    fn wake(&mut self, pass: Pass) {
        let (columns, rows, wraps) =
            (self.source.tile_columns(), self.source.tile_rows(), self.grid.edges == Edges::Wrap);
        self.awake.fill(false);
        for (index, &stamp) in self.stamps.iter().enumerate().filter(|&(_, &stamp)| stamp >= pass.wake_since) {
            // A spill tells of one pass, so it serves only if that was the last and nothing has touched the tile since.
            let spill = if stamp == pass.wake_since { self.spills[index] } else { Spill::ALL };
            for y in reach(index / columns, rows, wraps, spill.down) {
                reach(index % columns, columns, wraps, spill.across).for_each(|x| self.awake[y * columns + x] = true);
            }
        }
    }

    /// Steps awake tiles until the deadline, and says whether none is left.
    fn work(&mut self, pass: Pass, deadline: Instant) -> bool {
        if self.kernel.as_ref().is_none_or(|kernel| kernel.rule() != pass.kind.rule) {
            self.kernel = None;
        }
        let kernel = &*self.kernel.get_or_insert_with(|| Kernel::new(pass.kind.rule, self.options.level));
        let (source, edges, columns) = (&self.source, self.grid.edges, self.source.tile_columns());
        let flags =
            self.awake.chunks_mut(columns).zip(self.stamps.chunks_mut(columns).zip(self.spills.chunks_mut(columns)));
        let rows =
            self.target.tile_rows_mut().zip(flags).enumerate().filter(|(_, (_, (awake, _)))| awake.contains(&true));
        let rows: Vec<_> = rows.collect();
        let first_row = rows.first().map(|&(row, _)| row);
        let tiles: usize = rows.iter().map(|(_, (_, (awake, _)))| awake.iter().filter(|&&awake| awake).count()).sum();
        let cells = tiles as u64 * tile::CELLS * u64::from(pass.kind.generations) / 32;
        self.options.workers.for_cells(cells).each(rows, |(row, (target, (awake, (stamps, spills))))| {
            let mut must_progress = Some(row) == first_row;
            for (column, awake) in awake.iter_mut().enumerate().filter(|(_, awake)| **awake) {
                if !std::mem::take(&mut must_progress) && Instant::now() >= deadline {
                    return;
                }
                if let Some(spill) = kernel.step(Tile { source, edges, column, row }, pass.kind, target) {
                    (stamps[column], spills[column]) = (pass.stamp, spill);
                }
                *awake = false;
            }
        });
        !self.awake.contains(&true)
    }

    /// The words of a row of tiles that have ever held a cell.
    fn used_words(&self, tile_row: usize) -> Range<usize> {
        let stamps = &self.stamps[tile_row * self.source.tile_columns()..][..self.source.tile_columns()];
        let (first, last) = (stamps.iter().position(|&s| s != 0), stamps.iter().rposition(|&s| s != 0));
        first.zip(last).map_or(0..0, |(first, last)| self.source.words_of(first).start..self.source.words_of(last).end)
    }
}

/// The tiles along one axis that a change in tile `index` can reach in a pass.
///
/// The last tile may be thinner than a pass is deep, so on a torus a change can cross it.
fn reach(index: usize, count: usize, wraps: bool, spills: [bool; 2]) -> impl Iterator<Item = usize> {
    let (index, count) = (index as isize, count as isize);
    let (before, after) = (1 + isize::from(wraps && index == 0), 1 + isize::from(wraps && index == count - 2));
    let (before, after) = (before * isize::from(spills[0]), after * isize::from(spills[1]));
    let near = (index - before..=index + after).filter(move |near| wraps || (0..count).contains(near));
    near.map(move |near| if (0..count).contains(&near) { near } else { near.rem_euclid(count) } as usize)
}

#[async_trait(?Send)]
impl Engine for Cpu {
    async fn advance(&mut self, stint: Stint) -> Result<u128> {
        let mut done = 0;
        while done < stint.generations && (done == 0 || Instant::now() < stint.deadline) {
            let (pass, is_new) = self.clock.pass(stint.after(done), tile::DEPTH as u32);
            if is_new {
                self.wake(pass);
            }
            if !self.work(pass, stint.deadline) {
                break;
            }
            self.clock.finish_pass();
            std::mem::swap(&mut self.source, &mut self.target);
            done += u128::from(pass.kind.generations);
        }
        Ok(done)
    }

    async fn edit(&mut self, edit: &Edit) -> Result<()> {
        let board = self.grid.area;
        let Some(area) = edit.area.intersection(board) else { return Ok(()) };
        let local = area.moved(Point::default() - board.origin());
        let (columns, stride, stamp) = (self.source.tile_columns(), self.source.stride(), self.clock.edit());
        let touched = local.x as usize / tile::WIDTH..(local.right() as usize).div_ceil(tile::WIDTH);
        let rows = self.source.tile_rows_mut().zip(self.stamps.chunks_mut(columns)).enumerate();
        let rows = rows.take((local.bottom() as usize).div_ceil(tile::HEIGHT)).skip(local.y as usize / tile::HEIGHT);
        self.options.workers.for_cells(area.cells() as u64).each(rows.collect(), |(index, (words, stamps))| {
            for (row, y) in words.chunks_mut(stride).zip(board.y + (index * tile::HEIGHT) as i64..) {
                edit.apply(Point::new(board.x, y), board.width, row);
            }
            stamps[touched.clone()].fill(stamp);
        });
        Ok(())
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        let (mut bitmap, board) = (Bitmap::new(area), self.grid.area);
        for y in area.y.max(board.y)..area.bottom().min(board.bottom()) {
            bitmap.add(Span { start: Point::new(board.x, y), words: self.source.row((y - board.y) as usize) });
        }
        Ok(bitmap)
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        let mut parts = vec![Census::default(); self.source.tile_rows()];
        let workers = self.options.workers.for_cells(self.grid.area.cells() as u64);
        workers.each(parts.iter_mut().enumerate().collect(), |(row, part)| {
            let words = self.used_words(row);
            let start = |y: usize| self.grid.area.origin() + Point::new(words.start as i64 * 64, y as i64);
            let spans =
                self.source.rows_of(row).map(|y| Span { start: start(y), words: &self.source.row(y)[words.clone()] });
            *part = Census::of(spans, detail);
        });
        Ok(parts.into_iter().fold(Census::default(), |sum, part| sum + part))
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        let Some(blocks) = view.blocks_on(self.grid.area) else { return Ok(None) };
        let (workers, level) = (&self.options.workers, self.options.level);
        let coverage = if view.level < CountMap::LEVEL {
            sample::from_cells(&self.source, blocks, view.level, workers, level)
        } else {
            self.counts.refresh(&self.source, &self.stamps, self.clock.next_change(), workers, level)?;
            self.counts.coverage(blocks, view.level, workers)
        };
        Ok(Some(Raster::new(self.grid.area.origin(), blocks, view.level, coverage)))
    }

    fn bytes(&self) -> u64 {
        Self::bytes_for(self.grid.area) as u64
    }
}
