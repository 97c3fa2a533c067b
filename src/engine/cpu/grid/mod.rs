//! The CPU engine's bounded board: two buffers of plain rows, with a record of which tiles are changing.

mod activity;
mod buffer;
mod sample;
mod tile;
mod wake;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

use self::activity::Preview;
use self::buffer::{CellBuffer, TILE_HEIGHT, TILE_WIDTH};
use self::sample::CountMap;
use self::tile::{Target, Tile};
use self::wake::{Awake, Changes, History};
use super::NAME;
use super::kernel::{self, DEPTH, Kernel};
use crate::engine::sleep::{Clock, Outlook, Pass};
use crate::engine::{Engine, Resources, StepRequest, Workers};
use crate::error::Result;
use crate::memory::Lease;
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Activity, Bitmap, Census, Coverage, Detail, Edit, Grid, Point, Raster, Rect, Share, Span, View};

/// How the present pass is shared out.
#[derive(Default)]
struct Plan {
    /// The cells that are awake, counted for less in a short pass.
    work: u64,
    /// The rows in a part, which is one thread's job.
    height: usize,
    /// For each part, whether it has yet to be stepped.
    due: Vec<bool>,
}

pub struct CpuGrid {
    grid: Grid,
    workers: Workers,
    vectors: Level,
    source: CellBuffer,
    target: CellBuffer,
    clock: Clock,
    history: History,
    awake: Awake,
    plan: Plan,
    kernel: Option<Kernel>,
    counts: CountMap,
    outlook: Outlook,
    lease: Lease,
}

impl CpuGrid {
    pub fn bytes_for(area: Rect) -> u128 {
        let (columns, rows) = (area.width.div_ceil(TILE_WIDTH as u64), area.height.div_ceil(TILE_HEIGHT as u64));
        let tiles = u128::from(columns) * u128::from(rows);
        2 * CellBuffer::bytes_for(area) + CountMap::bytes_for(area) + tiles * Awake::BYTES_EACH
    }

    pub fn new(resources: &Resources, grid: Grid, lease: Lease) -> Result<Self> {
        let (workers, vectors) = (resources.workers.clone(), resources.vectors());
        let (source, target) = (CellBuffer::new(grid.area)?, CellBuffer::new(grid.area)?);
        let tiles = source.tile_columns() * source.tile_rows();
        let (history, awake) = (History::new(tiles)?, Awake::new(tiles)?);
        let (clock, (plan, kernel, counts, outlook)) = (Clock::new(!resources.options.no_sleep), Default::default());
        Ok(Self { grid, workers, vectors, source, target, clock, history, awake, plan, kernel, counts, outlook, lease })
    }

    fn refresh_counts(&mut self) -> Result<()> {
        let next_change = self.clock.next_change();
        self.counts.refresh(&self.source, &self.history.change_times, next_change, &self.workers, self.vectors)
    }

    fn begin_pass(&mut self, pass: Pass) {
        self.awake.wake(&self.history, &self.source, self.grid.edges, pass);
        let cells = self.awake.cells();
        let work = cells * u64::from(pass.kind.generations) / DEPTH as u64;
        let threads = self.workers.for_cells(work).threads;
        let height = kernel::rows_in_a_job(cells / self.source.width.min(TILE_WIDTH) as u64, threads);
        self.plan = Plan { work, height, due: self.awake.parts(&self.source, height) };
    }

    /// Steps the parts that are due until the deadline, and says whether the pass is finished.
    fn step_parts(&mut self, pass: Pass, deadline: Instant) -> bool {
        let kernel = Kernel::for_rule(&mut self.kernel, pass.kind.rule, self.vectors);
        let (source, awake, history) = (&self.source, &self.awake, Mutex::new(&mut self.history));
        let (edges, vectors) = (self.grid.edges, self.vectors);
        let parts = self.target.parts_mut(self.plan.height, &mut self.plan.due).into_iter().enumerate().collect();
        self.workers.for_cells(self.plan.work).each(parts, |(index, (mut part, due))| {
            if index > 0 && Instant::now() >= deadline {
                return;
            }
            let mut changes = Changes::default();
            for block in awake.blocks(source, part.area()) {
                let tile = &Tile { source, edges, block, vectors };
                kernel.step_block(tile, pass.kind, &mut Target { tile, part: &mut part, changes: &mut changes });
            }
            history.lock().unwrap_or_else(PoisonError::into_inner).record(source, part.area(), &changes, pass.time);
            *due = false;
        });
        !self.plan.due.contains(&true)
    }

    /// The range of words, in a row of tiles, outside which no cell has ever been live.
    fn used_words(&self, tile_row: usize) -> Range<usize> {
        let times = &self.history.change_times[tile_row * self.source.tile_columns()..][..self.source.tile_columns()];
        let (first, last) = (times.iter().position(|&time| time != 0), times.iter().rposition(|&time| time != 0));
        first.zip(last).map_or(0..0, |(first, last)| self.source.words_of(first).start..self.source.words_of(last).end)
    }
}

#[async_trait(?Send)]
impl Engine for CpuGrid {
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
                self.begin_pass(pass);
            }
            if !self.step_parts(pass, request.deadline) {
                break;
            }
            self.clock.finish_pass();
            std::mem::swap(&mut self.source, &mut self.target);
            done += u128::from(pass.kind.generations);
        }
        Ok(done)
    }

    async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        let board = self.grid.area;
        let Some(area) = edit.area.intersection(board) else { return Ok(()) };
        let local = area.moved(Point::default() - board.origin());
        let (columns, stride, time) = (self.source.tile_columns(), self.source.stride, self.clock.edit());
        let touched = local.x as usize / TILE_WIDTH..(local.right() as usize).div_ceil(TILE_WIDTH);
        let rows = self.source.tile_rows_mut().zip(self.history.change_times.chunks_mut(columns)).enumerate();
        let rows = rows.take((local.bottom() as usize).div_ceil(TILE_HEIGHT)).skip(local.y as usize / TILE_HEIGHT);
        self.workers.in_waves(rows.collect(), area.cells() as u64, progress, |(index, (words, change_times))| {
            for (row, y) in words.chunks_mut(stride).zip(board.y + (index * TILE_HEIGHT) as i64..) {
                edit.apply(Point::new(board.x, y), board.width, row);
            }
            change_times[touched.clone()].fill(time);
        })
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
        let (source, workers, kernel) =
            (&self.source, &self.workers, Kernel::for_rule(&mut self.kernel, rule, self.vectors));
        let preview = Preview { source, edges: self.grid.edges, kernel, pass, workers };
        let shares = if level < CountMap::LEVEL {
            let share = |count: u16| Share::of(count.into(), level);
            [sample::from_cells(source, (blocks, level), workers, self.vectors, share), preview.shares((blocks, level))]
        } else {
            preview.refresh(&mut self.counts, &self.history.change_times, self.outlook.renew(pass, &self.clock));
            let (counts, share) = (&self.counts, |sum: u64| Share::of(sum as f32, level));
            let live = counts.add_up((blocks, level), workers, CountMap::population, share);
            [live, counts.add_up((blocks, level), workers, activity::changing, share)]
        };
        Ok(Some(Activity::new(self.grid.area.origin(), blocks, level, shares)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ResourceOptions;
    use crate::world::Edges;

    #[test]
    fn a_4096_board_has_a_wide_part_for_each_of_64_threads() {
        let resources = Resources::new(ResourceOptions { threads: Some(64), no_sleep: true, ..Default::default() });
        let grid = Grid::new(Rect::centred(4096, 4096), Edges::Wrap);
        let mut engine = CpuGrid::new(&resources, grid, Lease::default()).unwrap();
        let request = StepRequest { rule: Rule::LIFE, odd: false, generations: 32, deadline: Instant::now() };
        let (pass, _) = engine.clock.pass(request, DEPTH as u32);
        engine.begin_pass(pass);
        let parts = engine.target.parts_mut(engine.plan.height, &mut engine.plan.due);
        assert!(parts.iter().filter(|(part, _)| part.area().words.len() * 64 == TILE_WIDTH).count() >= 64);
    }
}
