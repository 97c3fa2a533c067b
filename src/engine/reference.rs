//! The engine that the others are checked against: a byte a cell and a table look-up.
//!
//! The code is meant to be checked by eye, and shares no stepping with the other engines.

use async_trait::async_trait;
use web_time::Instant;

use super::{Engine, Grid, Maker, Resources, StepRequest};
use crate::error::Result;
use crate::memory::{self, Lease};
use crate::progress::Progress;
use crate::rule::{Rule, Table};
use crate::world::{Activity, Bitmap, Census, Coverage, Detail, Edges, Edit, Point, Raster, Rect, Share, View};

pub const NAME: &str = "reference";

pub struct ReferenceMaker;

#[async_trait(?Send)]
impl Maker for ReferenceMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        2 * area.cells()
    }

    fn device(&self, _: &Resources) -> String {
        "CPU, 1 thread".to_owned()
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        let lease = self.reserve(grid.area, &resources.memory)?;
        Ok(Box::new(Reference { lease, ..Reference::new(grid)? }))
    }
}

pub struct Reference {
    grid: Grid,
    cells: Vec<u8>,
    next: Vec<u8>,
    lease: Lease,
}

impl Reference {
    pub fn new(grid: Grid) -> Result<Self> {
        let length = grid.area.cells() as usize;
        Ok(Self { grid, cells: memory::zeroed(length)?, next: memory::zeroed(length)?, lease: Lease::default() })
    }

    /// Puts the next generation in `next`.
    fn work_out_next(&mut self, table: Table) {
        for (y, next) in self.next.chunks_mut(self.grid.area.width as usize).enumerate() {
            next_row(self.grid, &self.cells, table, y, next);
        }
    }

    fn step(&mut self, table: Table) {
        self.work_out_next(table);
        std::mem::swap(&mut self.cells, &mut self.next);
    }

    fn index(&self, at: Point) -> usize {
        let Point { x, y } = at - self.grid.area.origin();
        y as usize * self.grid.area.width as usize + x as usize
    }

    /// The points of an area that are on the board.
    fn points(&self, area: Rect) -> impl Iterator<Item = Point> + use<> {
        let area = area.intersection(self.grid.area).unwrap_or_default();
        (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| Point::new(x, y)))
    }
}

/// Writes row `y` of the generation that follows `cells`.
fn next_row(grid: Grid, cells: &[u8], table: Table, y: usize, next: &mut [u8]) {
    let (width, height) = (grid.area.width as usize, grid.area.height as usize);
    let wraps = grid.edges == Edges::Wrap;
    let dead_row = vec![0; width];
    let row = |y: usize| &cells[y * width..][..width];
    let above = if y > 0 || wraps { row((y + height - 1) % height) } else { &dead_row };
    let below = if y + 1 < height || wraps { row((y + 1) % height) } else { &dead_row };
    let middle = row(y);
    // Three cells, one in each octal digit of a neighbourhood.
    let column = |x: usize| usize::from(above[x]) << 6 | usize::from(middle[x]) << 3 | usize::from(below[x]);
    let past_edge = |wrapped: usize| if wraps { column(wrapped) } else { 0 };
    for (x, cell) in next.iter_mut().enumerate() {
        let west = if x > 0 { column(x - 1) } else { past_edge(width - 1) };
        let east = if x + 1 < width { column(x + 1) } else { past_edge(0) };
        *cell = table.get(west << 2 | column(x) << 1 | east).into();
    }
}

#[async_trait(?Send)]
impl Engine for Reference {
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
        let (phases, mut done) = (request.rule.phases(), 0);
        while done < request.generations && (done == 0 || Instant::now() < request.deadline) {
            self.step(phases[usize::from(request.after(done).odd)]);
            done += 1;
        }
        Ok(done)
    }

    async fn start_edit(&mut self, edit: &Edit, _: Progress<'_>) -> Result<()> {
        for at in self.points(edit.area) {
            let index = self.index(at);
            self.cells[index] = edit.cell(at, self.cells[index] == 1).into();
        }
        Ok(())
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        Ok(Bitmap::from_fn(area, |at| self.grid.area.contains(at) && self.cells[self.index(at)] == 1))
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        let mut census = Census::default();
        for chunk in self.grid.area.chunks() {
            census = census + Census::of(self.read(chunk).await?.spans(), detail);
        }
        Ok(census)
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        let Some(blocks) = view.blocks_on(self.grid.area) else { return Ok(None) };
        let (corner, level) = (self.grid.area.origin(), view.level);
        let shade = |x: i64, y: i64| {
            let block = Rect::new(x << level, y << level, 1 << level, 1 << level).moved(corner);
            Raster::shade(self.points(block).map(|at| u64::from(self.cells[self.index(at)])).sum(), level)
        };
        let rows = (blocks.y..blocks.bottom()).flat_map(|y| (blocks.x..blocks.right()).map(move |x| shade(x, y)));
        Ok(Some(Raster::new(corner, blocks, level, Coverage::Bytes(rows.collect()))))
    }

    async fn activity(&mut self, view: View, rule: Rule, odd: bool) -> Result<Option<Activity>> {
        let Some(blocks) = view.blocks_on(self.grid.area) else { return Ok(None) };
        let (Rect { width, height, .. }, level) = (self.grid.area, view.level);
        let cells_of =
            |first: i64, end: i64, side: u64| (first << level) as usize..side.min((end << level) as u64) as usize;
        self.work_out_next(rule.phases()[usize::from(odd)]);
        let (mut counts, mut later) = (vec![[0u64; 2]; blocks.cells() as usize], vec![0; width as usize]);
        for y in cells_of(blocks.y, blocks.bottom(), height) {
            next_row(self.grid, &self.next, rule.phases()[usize::from(!odd)], y, &mut later);
            for x in cells_of(blocks.x, blocks.right(), width) {
                let block = ((y as i64 >> level) - blocks.y) * blocks.width as i64 + (x as i64 >> level) - blocks.x;
                let (now, [live, changing]) = (self.cells[y * width as usize + x], &mut counts[block as usize]);
                *live += u64::from(now);
                *changing += u64::from(now != later[x]);
            }
        }
        let shares = [0, 1].map(|kind| counts.iter().map(|counts| Share::of(counts[kind] as f32, level)).collect());
        Ok(Some(Activity::new(self.grid.area.origin(), blocks, level, shares)))
    }
}
