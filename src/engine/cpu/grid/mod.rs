//! The CPU engine: a bit a cell, stepped with vector instructions, a cache-sized tile at a time, on all cores.

mod activity;
mod buffer;
mod count;
mod interleaved;
mod interpreter;
mod kernel;
mod lanes;
mod logic;
mod sample;
mod tile;
mod wake;

use std::ops::Range;

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

use self::activity::Preview;
use self::buffer::{CellBuffer, DEPTH, TILE_HEIGHT, TILE_WIDTH};
use self::kernel::Kernel;
use self::sample::CountMap;
use self::tile::Tile;
use self::wake::{PATCH_ROWS, Patches, Tiles};
use super::sleep::{Clock, Outlook, Pass};
use super::{Engine, Grid, Maker, Resources, StepRequest, Workers};
use crate::error::Result;
use crate::memory::Lease;
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Activity, Bitmap, Census, Coverage, Detail, Edit, Point, Raster, Rect, Share, Span, View};

pub const NAME: &str = "cpu";

pub struct CpuMaker;

#[async_trait(?Send)]
impl Maker for CpuMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        let (columns, rows) = (area.width.div_ceil(TILE_WIDTH as u64), area.height.div_ceil(TILE_HEIGHT as u64));
        let tiles = u128::from(columns) * u128::from(rows);
        2 * CellBuffer::bytes_for(area) + CountMap::bytes_for(area) + tiles * Tiles::BYTES_EACH
    }

    fn device(&self, resources: &Resources) -> String {
        resources.describe_cpu(resources.threads())
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        let lease = self.reserve(grid.area, &resources.memory)?;
        let (workers, vectors) = (resources.workers.clone(), resources.vectors());
        let (source, target) = (CellBuffer::new(grid.area)?, CellBuffer::new(grid.area)?);
        let tiles = Tiles::new(source.tile_columns() * source.tile_rows())?;
        let (clock, (kernel, counts, outlook)) = (Clock::new(!resources.options.no_sleep), Default::default());
        Ok(Box::new(Cpu { grid, workers, vectors, source, target, clock, tiles, kernel, counts, outlook, lease }))
    }
}

struct Cpu {
    grid: Grid,
    workers: Workers,
    vectors: Level,
    source: CellBuffer,
    target: CellBuffer,
    clock: Clock,
    tiles: Tiles,
    kernel: Option<Kernel>,
    counts: CountMap,
    outlook: Outlook,
    lease: Lease,
}

/// Replaces the kernel that is kept if it is for another rule.
fn kernel_for(kept: &mut Option<Kernel>, rule: Rule, vectors: Level) -> &Kernel {
    kept.take_if(|kernel| kernel.rule != rule);
    kept.get_or_insert_with(|| Kernel::new(rule, vectors))
}

impl Cpu {
    fn refresh_counts(&mut self) -> Result<()> {
        let next_change = self.clock.next_change();
        self.counts.refresh(&self.source, &self.tiles.change_times, next_change, &self.workers, self.vectors)
    }

    /// Steps the tiles that are due until the deadline, and says whether the pass is finished.
    fn step_tiles(&mut self, pass: Pass, deadline: Instant) -> bool {
        let kernel = kernel_for(&mut self.kernel, pass.kind.rule, self.vectors);
        let (source, edges, columns) = (&self.source, self.grid.edges, self.source.tile_columns());
        let Tiles { change_times, activity, due } = &mut self.tiles;
        let tiles = due.chunks_mut(columns).zip(change_times.chunks_mut(columns).zip(activity.chunks_mut(columns)));
        let rows = self.target.tile_rows_mut().zip(tiles).enumerate();
        let rows: Vec<_> = rows.filter(|(_, (_, (due, _)))| due.contains(&true)).collect();
        let first_row = rows.first().map(|&(row, _)| row);
        let awake = rows.iter().flat_map(|(_, (_, (due, (_, activity))))| due.iter().zip(activity.iter()));
        let patches: u64 = awake.filter(|&(&due, _)| due).map(|(_, activity)| u64::from(activity.awake.count())).sum();
        let cells = patches * 64 * PATCH_ROWS as u64 * u64::from(pass.kind.generations) / 32;
        self.workers.for_cells(cells).each(rows, |(row, (target, (due, (change_times, activity))))| {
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
                    (change_times[column], activity[column].changed) = (pass.time, changed);
                }
                *due = false;
            }
        });
        !due.contains(&true)
    }

    /// The range of words, in a row of tiles, outside which no cell has ever been live.
    fn used_words(&self, tile_row: usize) -> Range<usize> {
        let times = &self.tiles.change_times[tile_row * self.source.tile_columns()..][..self.source.tile_columns()];
        let (first, last) = (times.iter().position(|&time| time != 0), times.iter().rposition(|&time| time != 0));
        first.zip(last).map_or(0..0, |(first, last)| self.source.words_of(first).start..self.source.words_of(last).end)
    }
}

#[async_trait(?Send)]
impl Engine for Cpu {
    fn name(&self) -> &'static str {
        NAME
    }

    fn area(&self) -> Option<Rect> {
        Some(self.grid.area)
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        let mut done = 0;
        while done < request.generations && (done == 0 || Instant::now() < request.deadline) {
            let (pass, is_new) = self.clock.pass(request.after(done), DEPTH as u32);
            if is_new {
                self.tiles.wake(&self.source, self.grid.edges, pass);
            }
            if !self.step_tiles(pass, request.deadline) {
                break;
            }
            self.clock.finish_pass();
            std::mem::swap(&mut self.source, &mut self.target);
            done += u128::from(pass.kind.generations);
        }
        Ok(done)
    }

    async fn start_edit(&mut self, edit: &Edit, _: Progress<'_>) -> Result<()> {
        let board = self.grid.area;
        let Some(area) = edit.area.intersection(board) else { return Ok(()) };
        let local = area.moved(Point::default() - board.origin());
        let (columns, stride, time) = (self.source.tile_columns(), self.source.stride, self.clock.edit());
        let touched = local.x as usize / TILE_WIDTH..(local.right() as usize).div_ceil(TILE_WIDTH);
        let rows = self.source.tile_rows_mut().zip(self.tiles.change_times.chunks_mut(columns)).enumerate();
        let rows = rows.take((local.bottom() as usize).div_ceil(TILE_HEIGHT)).skip(local.y as usize / TILE_HEIGHT);
        self.workers.for_cells(area.cells() as u64).each(rows.collect(), |(index, (words, change_times))| {
            for (row, y) in words.chunks_mut(stride).zip(board.y + (index * TILE_HEIGHT) as i64..) {
                edit.apply(Point::new(board.x, y), board.width, row);
            }
            change_times[touched.clone()].fill(time);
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
        let workers = self.workers.for_cells(self.grid.area.cells() as u64);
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
        let level = view.level;
        let shades = if level < CountMap::LEVEL {
            let shade = |count: u16| ((u32::from(count) * 255 + (1 << (2 * level)) - 1) >> (2 * level)) as u8;
            sample::from_cells(&self.source, (blocks, level), &self.workers, self.vectors, shade)
        } else {
            self.refresh_counts()?;
            self.counts.add_up((blocks, level), &self.workers, CountMap::population, |sum| Raster::shade(sum, level))
        };
        Ok(Some(Raster::new(self.grid.area.origin(), blocks, level, Coverage::Bytes(shades))))
    }

    async fn activity(&mut self, view: View, rule: Rule, odd: bool) -> Result<Option<Activity>> {
        let Some(blocks) = view.blocks_on(self.grid.area) else { return Ok(None) };
        let (level, pass) = (view.level, Outlook::pass(rule, odd));
        if level >= CountMap::LEVEL {
            self.refresh_counts()?;
        }
        let (source, workers, kernel) = (&self.source, &self.workers, kernel_for(&mut self.kernel, rule, self.vectors));
        let preview = Preview { source, edges: self.grid.edges, kernel, pass, workers };
        let shares = if level < CountMap::LEVEL {
            let share = |count: u16| Share::of(count.into(), level);
            [sample::from_cells(source, (blocks, level), workers, self.vectors, share), preview.shares((blocks, level))]
        } else {
            preview.refresh(&mut self.counts, &self.tiles.change_times, self.outlook.renew(pass, &self.clock));
            let (counts, share) = (&self.counts, |sum: u64| Share::of(sum as f32, level));
            let live = counts.add_up((blocks, level), workers, CountMap::population, share);
            [live, counts.add_up((blocks, level), workers, activity::changing, share)]
        };
        Ok(Some(Activity::new(self.grid.area.origin(), blocks, level, shares)))
    }
}
