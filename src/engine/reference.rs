//! The engine that the others are checked against: a byte a cell and a table look-up.
//!
//! The code is meant to be checked by eye, and shares no stepping with the other engines.

use async_trait::async_trait;
use web_time::Instant;

use super::{Engine, Maker, Resources, StepRequest};
use crate::error::Result;
use crate::memory::{self, Lease};
use crate::progress::Progress;
use crate::rule::{Family, Ranged, Rule, Run};
use crate::world::{Activity, Bitmap, Census, Coverage, Detail, Edit, Grid, Point, Raster, Rect, Share, View};

pub const NAME: &str = "reference";

pub struct ReferenceMaker;

struct GeneralMaker(Rule);

pub fn general_maker(rule: Rule) -> Box<dyn Maker> {
    Box::new(GeneralMaker(rule))
}

#[async_trait(?Send)]
impl Maker for GeneralMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        let sums =
            if let Family::Ranged(ranged) = self.0.family() { area.grown(ranged.range.into()).cells() } else { 0 };
        2 * area.cells() + 8 * sums
    }

    fn device(&self, _: &Resources) -> String {
        "CPU, 1 thread".to_owned()
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        let lease = self.reserve(grid.area, &resources.memory)?;
        Ok(Box::new(Reference { lease, ..Reference::new(grid, self.0)? }))
    }
}

#[async_trait(?Send)]
impl Maker for ReferenceMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        GeneralMaker(Rule::LIFE).bytes_for(area)
    }

    fn device(&self, resources: &Resources) -> String {
        GeneralMaker(Rule::LIFE).device(resources)
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        GeneralMaker(Rule::LIFE).bounded(resources, grid).await
    }
}

pub struct Reference {
    grid: Grid,
    has_states: bool,
    cells: Vec<u8>,
    next: Vec<u8>,
    lease: Lease,
}

impl Reference {
    pub fn new(grid: Grid, rule: Rule) -> Result<Self> {
        let (length, has_states) = (grid.area.cells() as usize, rule.states() > 2);
        Ok(Self {
            grid,
            has_states,
            cells: memory::zeroed(length)?,
            next: memory::zeroed(length)?,
            lease: Lease::default(),
        })
    }

    /// Puts the next generation in `next`.
    fn work_out_next(&mut self, rule: Rule, odd: bool) {
        if let Family::Ranged(ranged) = rule.family() {
            return next_in_range(self.grid, &self.cells, ranged, &mut self.next);
        }
        for (y, next) in self.next.chunks_mut(self.grid.area.width as usize).enumerate() {
            next_row(self.grid, &self.cells, (rule, odd), y, next);
        }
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

/// Row `y`, counted from the board's top, with `margin` more cells at each end. It may be past an edge.
fn row_with_margin(grid: Grid, cells: &[u8], y: i64, margin: i64) -> Vec<u8> {
    let Rect { width, height, .. } = grid.area;
    let state_at = |x: i64| {
        let cell = grid.cell_at(grid.area.origin() + Point::new(x, y)).map(|cell| cell - grid.area.origin());
        cell.map_or(0, |cell| cells[cell.y as usize * width as usize + cell.x as usize])
    };
    let mut row: Vec<u8> = (-margin..0).map(state_at).collect();
    if (0..height as i64).contains(&y) {
        row.extend(&cells[y as usize * width as usize..][..width as usize]);
    } else {
        row.extend((0..width as i64).map(state_at));
    }
    row.extend((width as i64..width as i64 + margin).map(state_at));
    row
}

/// Writes row `y` of the generation that follows `cells`, under a rule of the 3×3 neighbourhood.
fn next_row(grid: Grid, cells: &[u8], (rule, odd): (Rule, bool), y: usize, next: &mut [u8]) {
    let [above, middle, below] = [-1, 0, 1].map(|down| row_with_margin(grid, cells, y as i64 + down, 1));
    let [above, middle, below] = [&above, &middle, &below].map(|row| &row[..next.len() + 2]);
    if rule.is_binary() {
        let table = rule.phases()[usize::from(odd)];
        // Three cells, one in each octal digit of a neighbourhood.
        let column = |x: usize| usize::from(above[x]) << 6 | usize::from(middle[x]) << 3 | usize::from(below[x]);
        for (x, cell) in next.iter_mut().enumerate() {
            *cell = table.get(column(x) << 2 | column(x + 1) << 1 | column(x + 2)).into();
        }
    } else {
        for (x, cell) in next.iter_mut().enumerate() {
            let nine = std::array::from_fn(|i| [above, middle, below][i / 3][x + i % 3]);
            *cell = rule.family().next(nine).unwrap_or(0);
        }
    }
}

/// Writes the generation that follows `cells`, under a ranged rule.
fn next_in_range(grid: Grid, cells: &[u8], ranged: &Ranged, next: &mut [u8]) {
    let (Rect { x: left, y: top, width, height }, range) = (grid.area, i64::from(ranged.range));
    // For steps of 1 and of 2, item `x + step` of a row is the total weight of its cells x, x - step and so on.
    let totals = [1, 2].map(|step: usize| {
        let totals_of = |y: i64| {
            let mut totals = vec![0i32; step];
            for (x, state) in row_with_margin(grid, cells, y, range).into_iter().enumerate() {
                totals.push(totals[x].wrapping_add(ranged.state_weights[usize::from(state)].into()));
            }
            totals
        };
        (-range..height as i64 + range).map(totals_of).collect::<Vec<_>>()
    });
    for (index, cell) in next.iter_mut().enumerate() {
        let (x, y) = ((index as u64 % width) as i64, (index as u64 / width) as i64);
        let count_of = |run: &Run| {
            let row = &totals[run.step as usize - 1][(y + range + i64::from(run.y)) as usize];
            let total_before = |offset: i32| row[(x + range + i64::from(offset)) as usize];
            total_before(run.last + run.step).wrapping_sub(total_before(run.first)) * run.weight
        };
        let count = ranged.runs[(left + x + top + y) as usize % 2].iter().map(count_of).sum();
        *cell = ranged.next(cells[index], count);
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

    fn has_states(&self) -> bool {
        self.has_states
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        let mut done = 0;
        while done < request.generations && (done == 0 || Instant::now() < request.deadline) {
            self.work_out_next(request.rule, request.after(done).odd);
            std::mem::swap(&mut self.cells, &mut self.next);
            done += 1;
        }
        Ok(done)
    }

    async fn start_edit(&mut self, edit: &Edit, _: Progress<'_>) -> Result<()> {
        for at in self.points(edit.area) {
            let index = self.index(at);
            self.cells[index] = edit.cell(at, self.cells[index]);
        }
        Ok(())
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        let (mut bitmap, part) = (Bitmap::new(area), area.intersection(self.grid.area).unwrap_or_default());
        for start in (part.y..part.bottom()).map(|y| Point::new(part.x, y)) {
            bitmap.add_states(start, &self.cells[self.index(start)..][..part.width as usize]);
        }
        Ok(bitmap)
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        let mut census = Census::default();
        for chunk in self.grid.area.chunks() {
            census = census + Census::of_bitmap(&self.read(chunk).await?, detail);
        }
        Ok(census)
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        let Some(blocks) = view.blocks_on(self.grid.area) else { return Ok(None) };
        let (corner, level) = (self.grid.area.origin(), view.level);
        let live_in = |block: Rect| {
            let block = Rect::new(block.x << level, block.y << level, 1 << level, 1 << level).moved(corner);
            self.points(block).map(|at| self.cells[self.index(at)]).filter(|&state| state != 0)
        };
        let shades = blocks.tiles(1, 1).map(|block| Raster::shade(live_in(block).count() as u64, level)).collect();
        let coverage = if self.has_states {
            Coverage::States {
                shades,
                states: blocks.tiles(1, 1).map(|block| live_in(block).min().unwrap_or(0)).collect(),
            }
        } else {
            Coverage::Bytes(shades)
        };
        Ok(Some(Raster::new(corner, blocks, level, coverage)))
    }

    async fn activity(&mut self, view: View, rule: Rule, odd: bool) -> Result<Option<Activity>> {
        let Some(blocks) = view.blocks_on(self.grid.area).filter(|_| rule.is_binary()) else { return Ok(None) };
        let (Rect { width, height, .. }, level) = (self.grid.area, view.level);
        let cells_of =
            |first: i64, end: i64, side: u64| (first << level) as usize..side.min((end << level) as u64) as usize;
        self.work_out_next(rule, odd);
        let (mut counts, mut later) = (vec![[0u64; 2]; blocks.cells() as usize], vec![0; width as usize]);
        for y in cells_of(blocks.y, blocks.bottom(), height) {
            next_row(self.grid, &self.next, (rule, !odd), y, &mut later);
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
