//! The CPU engine: a bit a cell, stepped with vector instructions, a cache-sized tile at a time, on all cores.

mod interpreter;
mod kernel;
mod lanes;
mod logic;
mod plane;
mod sample;
mod tile;
mod wake;
mod workers;
mod woven;

use std::ops::Range;

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

pub use self::workers::Workers;
use self::{
    kernel::Kernel,
    plane::Plane,
    sample::CountMap,
    tile::Tile,
    wake::{Activity, Patches},
};
use super::{
    Engine, Grid, Stint,
    sleep::{Clock, Pass},
};
use crate::{
    error::Result,
    memory,
    world::{Bitmap, Census, Detail, Edit, Point, Raster, Rect, Span, View},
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
    activity: Vec<Activity>,
    /// The tiles that the present pass has yet to do.
    due: Vec<bool>,
    kernel: Option<Kernel>,
    counts: CountMap,
}

impl Cpu {
    pub fn bytes_for(area: Rect) -> u128 {
        let tiles =
            u128::from(area.width.div_ceil(tile::WIDTH as u64)) * u128::from(area.height.div_ceil(tile::HEIGHT as u64));
        2 * Plane::bytes_for(area) + CountMap::bytes_for(area) + tiles * size_of::<(u64, Activity, bool)>() as u128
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
            activity: memory::zeroed(tiles)?,
            due: vec![false; tiles],
            kernel: None,
            counts,
        })
    }

    /// Steps awake tiles until the deadline, and says whether none is left.
    fn work(&mut self, pass: Pass, deadline: Instant) -> bool {
        if self.kernel.as_ref().is_none_or(|kernel| kernel.rule() != pass.kind.rule) {
            self.kernel = None;
        }
        let kernel = &*self.kernel.get_or_insert_with(|| Kernel::new(pass.kind.rule, self.options.level));
        let (source, edges, columns) = (&self.source, self.grid.edges, self.source.tile_columns());
        let tiles =
            self.due.chunks_mut(columns).zip(self.stamps.chunks_mut(columns).zip(self.activity.chunks_mut(columns)));
        let rows = self.target.tile_rows_mut().zip(tiles).enumerate();
        let rows: Vec<_> = rows.filter(|(_, (_, (due, _)))| due.contains(&true)).collect();
        let first_row = rows.first().map(|&(row, _)| row);
        let awake = rows.iter().flat_map(|(_, (_, (due, (_, activity))))| due.iter().zip(activity.iter()));
        let patches: u64 = awake.filter(|&(&due, _)| due).map(|(_, activity)| u64::from(activity.awake.count())).sum();
        let cells = patches * 64 * wake::PATCH_ROWS as u64 * u64::from(pass.kind.generations) / 32;
        self.options.workers.for_cells(cells).each(rows, |(row, (target, (due, (stamps, activity))))| {
            let mut must_progress = Some(row) == first_row;
            for (column, due) in due.iter_mut().enumerate().filter(|(_, due)| **due) {
                if !std::mem::take(&mut must_progress) && Instant::now() >= deadline {
                    return;
                }
                let mut changed = Patches::default();
                for block in activity[column].awake.blocks(source.tile(column, row)) {
                    kernel.step(&Tile { source, edges, block }, pass.kind, target, &mut changed);
                }
                if changed != Patches::default() {
                    (stamps[column], activity[column].changed) = (pass.stamp, changed);
                }
                *due = false;
            }
        });
        !self.due.contains(&true)
    }

    /// The words of a row of tiles that have ever held a cell.
    fn used_words(&self, tile_row: usize) -> Range<usize> {
        let stamps = &self.stamps[tile_row * self.source.tile_columns()..][..self.source.tile_columns()];
        let (first, last) = (stamps.iter().position(|&s| s != 0), stamps.iter().rposition(|&s| s != 0));
        first.zip(last).map_or(0..0, |(first, last)| self.source.words_of(first).start..self.source.words_of(last).end)
    }
}

#[async_trait(?Send)]
impl Engine for Cpu {
    async fn advance(&mut self, stint: Stint) -> Result<u128> {
        let mut done = 0;
        while done < stint.generations && (done == 0 || Instant::now() < stint.deadline) {
            let (pass, is_new) = self.clock.pass(stint.after(done), tile::DEPTH as u32);
            if is_new {
                wake::wake(&self.source, self.grid.edges, pass, &self.stamps, &mut self.activity, &mut self.due);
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
}
