//! Counts the objects on a board, which it reads in parts and leaves as it is.

mod part;
#[cfg(test)]
mod tests;
mod view;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use self::part::{Counts, Part, Stage};
use super::objects::{Catalogue, SmallRule, cells};
use crate::board::Board;
use crate::error::Result;
use crate::memory::Lease;
use crate::platform::task;
use crate::progress::{Progress, UNWATCHED};
use crate::text::grouped;
use crate::world::{Bitmap, Detail, Edges, Grid, Point, Rect, Span};

/// The objects that have one apgcode.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kind {
    pub apgcode: String,
    pub count: u128,
    /// The first few in reading order: a live cell of each, and the box round it.
    pub examples: Vec<(Point, Rect)>,
    /// One of them, unless it is very large.
    pub picture: Option<Bitmap>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ObjectCensus {
    /// The commonest first.
    pub kinds: Vec<Kind>,
    /// The live cells that are not known to belong to an object, and the first of them.
    pub unsettled_cells: u128,
    pub unsettled_at: Option<Point>,
}

impl ObjectCensus {
    pub fn objects(&self) -> u128 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }
}

/// A census that is under way. The board must not change until it is finished.
pub struct Counter {
    grid: Grid,
    area: Rect,
    /// The live cells in the area, and those that have been gone through.
    population: u128,
    done: u128,
    /// The areas still to go through, the next one last.
    cores: Vec<Rect>,
    /// Those that the threads are working on.
    parts: Vec<Part>,
    margin: u64,
    is_margin_cut: bool,
    /// The most live cells in a part, with its margin.
    most_cells: u128,
    /// One for each thread.
    catalogues: Vec<Catalogue>,
    counts: Counts,
    lease: Lease,
}

impl Counter {
    const NAME: &str = "the census";
    /// About what sorting takes for each live cell, at worst.
    const CELL_BYTES: u128 = 160;
    /// A thread's catalogue, and its probes.
    const THREAD_BYTES: u128 = Catalogue::MOST_BYTES as u128 * 3 / 2;
    /// The cells that probes may step: this many for each live cell, and a share of a fixed number for the whole board.
    const ALLOWANCE: (u128, u128) = (16, 1 << 26);

    /// Counts the objects that have a cell in `area`, or all of them.
    pub async fn begin(board: &mut Board, area: Option<Rect>, progress: Progress<'_>) -> Result<Self> {
        let rule = SmallRule::new(board.rule(), board.generation())?;
        let (grid, whole) = (board.topology().grid_to_limits(), board.census(Detail::Counts).await?);
        let wanted = match area {
            Some(area) => board.census_within(area, progress).await?,
            None => whole,
        };
        // Half of what is free is left for reading the parts, and for the answer.
        let (resources, free) = (board.resources(), u128::from(board.memory().free()) / 2);
        let threads = (resources.threads() as u128).min(free / (8 * Self::THREAD_BYTES)).max(1);
        // Beside a window, a part has to be over soon enough for Esc to feel prompt.
        let most_cells = if resources.options.is_interactive { 1 << 18 } else { 1 << 20 };
        let most_cells =
            ((free / threads).saturating_sub(Self::THREAD_BYTES) / Self::CELL_BYTES).clamp(1 << 12, most_cells);
        // An object that lies across two parts, or across an edge, can be no larger than the margin.
        let margin = if whole.population < most_cells / 32 { 1024 } else { (most_cells.isqrt() as u64 / 2).min(128) };
        Ok(Self {
            grid,
            area: area.unwrap_or(grid.area),
            population: wanted.population,
            done: 0,
            cores: Vec::from_iter(wanted.bounds),
            margin: margin.min(grid.area.width.min(grid.area.height) + 32),
            is_margin_cut: margin < 128,
            parts: Vec::new(),
            most_cells,
            catalogues: (0..threads).map(|_| Catalogue::new(rule.clone())).collect(),
            counts: Counts::default(),
            lease: board.memory().lease(),
        })
    }

    /// What the user should know before waiting for the answer.
    pub fn warning(&self) -> Option<String> {
        if self.population > 1 << 32 {
            let cells = grouped(self.population);
            return Some(format!("there are {cells} live cells, and each thread goes through a few million a second"));
        }
        let largest = self.margin - Part::UNSURE;
        self.is_margin_cut.then(|| {
            format!("with so little memory, an object over {largest} cells across may be counted as unsettled")
        })
    }

    /// From 0 to 1.
    pub fn done(&self) -> f64 {
        (self.done + self.parts.iter().map(Part::done).sum::<u128>()) as f64 / self.population.max(1) as f64
    }

    pub fn is_finished(&self) -> bool {
        self.cores.is_empty() && self.parts.is_empty()
    }

    /// Gives each thread a part, and goes on with those for a moment.
    pub async fn advance(&mut self, board: &mut Board, progress: Progress<'_>) -> Result<()> {
        loop {
            task::take_turns().await;
            progress(self.done())?;
            let Some(core) = self.cores.pop_if(|_| self.parts.len() < self.catalogues.len()) else { break };
            let part = self.read(board, core).await?;
            self.parts.extend(part);
        }
        let jobs = self.parts.iter_mut().zip(&mut self.catalogues).collect();
        board.resources().workers.each(jobs, |(part, catalogue)| part.advance(catalogue));
        self.parts.retain_mut(|part| {
            let Stage::Counted(counts) = &mut part.stage else { return true };
            self.counts.absorb(std::mem::take(counts));
            self.done += part.population;
            false
        });
        let kept = self.counts.kinds.values().map(|(object, ..)| 800 + 8 * object.cells.len() as u128).sum::<u128>();
        self.lease.cover(kept, Self::NAME)
    }

    /// `None` if the core is empty, or has too much in it and has been put back as two halves.
    async fn read(&mut self, board: &mut Board, core: Rect) -> Result<Option<Part>> {
        /// A grid's cells are read one by one, live or not. Anywhere else it is only the coordinates that must fit.
        const MOST_SIDES: (u64, u64) = (4096, 1 << 28);
        let most_side = if board.is_grid() { MOST_SIDES.0 } else { MOST_SIDES.1 };
        if core.width.max(core.height) > most_side && board.is_grid() {
            return Ok(self.halve(core));
        }
        let live = board.census_within(core, UNWATCHED).await?;
        let Some(core) = live.bounds else { return Ok(None) };
        let (side, view) = (core.width.max(core.height), core.grown(self.margin));
        let can_halve = side > self.margin;
        if side > most_side || can_halve && live.population > self.most_cells {
            return Ok(self.halve(core));
        }
        let pieces = view::pieces(self.grid, view);
        let seen = view::population(board, &pieces).await?;
        if can_halve && seen > self.most_cells {
            return Ok(self.halve(core));
        }
        let _lease = board.memory().reserve(Self::THREAD_BYTES + seen * Self::CELL_BYTES, Self::NAME)?;
        // Past a dead edge nothing is born, and past a twisted one a rule with a favourite direction is another rule.
        let is_walled =
            self.grid.edges == Edges::Dead || self.grid.edges != Edges::Wrap && !self.catalogues[0].rule.is_isotropic();
        let visible = core.grown(self.margin - cells::REACH as u64);
        let visible = visible.intersection(self.grid.area).filter(|_| is_walled).unwrap_or(visible);
        let allowance = Self::ALLOWANCE.0 * seen + Self::ALLOWANCE.1 * live.population / self.population;
        let stage = Stage::Read(view::cells(board, &pieces, core.origin()).await?);
        let (Self { grid, area, margin, .. }, population, allowance) = (&*self, live.population, allowance as u64);
        Ok(Some(Part {
            grid: *grid,
            area: *area,
            core,
            margin: *margin,
            population,
            visible,
            allowance,
            stage,
            _lease,
        }))
    }

    fn halve(&mut self, core: Rect) -> Option<Part> {
        let halves = view::cut(core, core.width.max(core.height) / 2, core.width > core.height);
        self.cores.extend(halves.into_iter().rev());
        None
    }

    /// Counts all that is left, with no pauses.
    pub async fn complete(mut self, board: &mut Board, progress: Progress<'_>) -> Result<ObjectCensus> {
        while !self.is_finished() {
            self.advance(board, progress).await?;
        }
        Ok(self.finish())
    }

    pub fn finish(self) -> ObjectCensus {
        const LARGEST_PICTURE: u64 = 256;
        let kinds = self.counts.kinds.into_values().map(|(object, count, examples)| {
            let bounds = cells::bounds(&object.cells);
            let picture = (bounds.width.max(bounds.height) <= LARGEST_PICTURE).then(|| {
                let mut picture = Bitmap::new(bounds);
                object.cells.iter().for_each(|cell| picture.add(Span { start: cell.point(), words: &[1] }));
                picture
            });
            let examples = examples.into_iter().map(|example| (example.cell, example.bounds)).collect();
            Kind { apgcode: object.apgcode.to_string(), count, examples, picture }
        });
        let mut kinds: Vec<Kind> = kinds.collect();
        kinds.sort_by_cached_key(|kind| (Reverse(kind.count), kind.apgcode.len(), kind.apgcode.clone()));
        ObjectCensus { kinds, unsettled_cells: self.counts.unsettled_cells, unsettled_at: self.counts.unsettled_at }
    }
}
