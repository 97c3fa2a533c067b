//! Works out what a pass over the plane has to step, and in which way, and then steps it.
//!
//! The argument of `engine/sleep.rs` is applied to the box round each tile's changes: a pass of k generations steps what
//! is within k cells of those boxes. What came back to itself in j generations also does so in any multiple of j, so the
//! boxes serve any pass that is a multiple of the last. Before any other pass, every live cell counts as changed.

use fearless_simd::dispatch;
use web_time::Instant;

use super::busy;
use super::marks::Marks;
use super::scattered::{self, Due};
use super::tiles::{Index, MISSING, Tiles, pick_mut};
use crate::engine::cpu::kernel::{DEPTH, Kernel, STRIP_DEPTH};
use crate::engine::sleep::PassKind;
use crate::engine::{StepRequest, Workers};
use crate::error::{Advice, Error, Result};

/// A job: some of the tiles that are due, which follow each other in the list.
struct Job {
    length: usize,
    is_done: bool,
}

/// A pass that has been planned. A large one is stepped over many calls.
struct Pending {
    kind: PassKind,
    /// Whether each job is a block. Otherwise it is cut into strips.
    has_blocks: bool,
    jobs: Vec<Job>,
    /// The first job that is not done, and the first of its tiles.
    next: (usize, usize),
}

#[derive(Default)]
pub struct Passes {
    is_sleepless: bool,
    /// The pass that the tiles' marks of change date from. `None` if every live cell is marked.
    last: Option<PassKind>,
    pending: Option<Pending>,
    /// After blocks have been found to be slower, the passes before they are considered again.
    until_blocks: u32,
    due: Vec<Due>,
    /// Lists that are kept only to save making them for each pass.
    restless: Vec<Index>,
    awake: Vec<Index>,
}

impl Passes {
    pub fn new(sleeping: bool) -> Self {
        Self { is_sleepless: !sleeping, ..Self::default() }
    }

    /// Works on a pass until the deadline. Returns the generations finished: none, one pass's, or if nothing is changing
    /// as many passes' as are asked for.
    pub fn advance(
        &mut self,
        tiles: &mut Tiles,
        kernel: &Kernel,
        workers: &Workers,
        request: StepRequest,
    ) -> Result<u128> {
        let can_resume = |pending: &Pending| request.pass(pending.kind.generations) == pending.kind;
        let mut pending = match self.pending.take_if(|pending| can_resume(pending)) {
            Some(pending) => pending,
            None => self.plan(tiles, kernel, workers, request)?,
        };
        let generations = u128::from(pending.kind.generations);
        while pending.next.0 < pending.jobs.len() {
            self.step_some(&mut pending, tiles, kernel, workers, request.deadline);
            if pending.next.0 < pending.jobs.len() && Instant::now() >= request.deadline {
                self.pending = Some(pending);
                return Ok(0);
            }
        }
        std::mem::swap(&mut tiles.cells, &mut tiles.next_cells);
        for due in &self.due {
            tiles.tiles[due.index() as usize].changed = Marks::default();
            tiles.mark(due.index(), due.changed);
        }
        self.last = Some(pending.kind);
        let is_settled = self.due.is_empty() && pending.kind.can_follow(pending.kind);
        if tiles.is_wasteful() {
            self.shrink(tiles);
        }
        Ok(if is_settled { request.generations / generations * generations } else { generations })
    }

    /// Call this before the cells or the tiles' slots change. What an unfinished pass wrote will be written over.
    pub fn abandon(&mut self, tiles: &mut Tiles) {
        if self.pending.take().is_some() {
            self.due.iter().for_each(|due| tiles.mark(due.index(), due.changed));
        }
    }

    /// Gives back the memory that holds no live cells.
    pub fn shrink(&mut self, tiles: &mut Tiles) {
        *self = Self::new(!self.is_sleepless);
        tiles.shrink();
    }

    fn plan(&mut self, tiles: &mut Tiles, kernel: &Kernel, workers: &Workers, request: StepRequest) -> Result<Pending> {
        self.abandon(tiles);
        let pending = |kind: PassKind, has_blocks: bool, lengths: Vec<usize>| {
            let jobs = lengths.into_iter().map(|length| Job { length, is_done: false }).collect();
            Pending { kind, has_blocks, jobs, next: (0, 0) }
        };
        self.until_blocks = self.until_blocks.saturating_sub(1);
        if self.until_blocks == 0 {
            let kind = request.pass(DEPTH as u32);
            if let Some(lengths) = self.plan_blocks(tiles, kernel, workers, kind) {
                return Ok(pending(kind, true, lengths));
            }
            self.until_blocks = 32;
        }
        let kind = request.pass(STRIP_DEPTH as u32);
        dispatch!(kernel.vectors, _ => self.wake(tiles, kind))?;
        let length = (self.due.len() / (4 * workers.threads)).clamp(64, 256);
        Ok(pending(kind, false, self.due.chunks(length).map(<[Due]>::len).collect()))
    }

    /// The number of tiles in each block, if blocks should be quicker than strips and there is memory for them.
    fn plan_blocks(
        &mut self,
        tiles: &mut Tiles,
        kernel: &Kernel,
        workers: &Workers,
        kind: PassKind,
    ) -> Option<Vec<usize>> {
        self.list_restless(tiles, kind);
        let changes = self.restless.iter().map(|&index| tiles.tiles[index as usize].changed);
        let costs = changes.filter(|changed| !changed.is_empty()).map(scattered::cost);
        let (count, strips_cost) = costs.fold((0, 0), |(count, sum), cost| (count + 1, sum + cost as u64));
        // Where most changes are small, there is no need to look further.
        if 2 * strips_cost <= count * scattered::cost(Marks::ALL) as u64 {
            return None;
        }
        dispatch!(kernel.vectors, _ => self.wake(tiles, kind)).ok()?;
        let (lengths, cost) = busy::plan(kernel, &tiles.tiles, &mut self.due, workers.threads);
        (cost < strips_cost).then_some(lengths)
    }

    /// Lists the restless tiles, with their marks fit for a pass of this kind.
    #[inline(always)]
    fn list_restless(&mut self, tiles: &mut Tiles, kind: PassKind) {
        if self.is_sleepless || self.last.is_some_and(|last| !kind.can_follow(last)) {
            self.last = None;
            for index in tiles.within(None) {
                let live = tiles.cells[index as usize].live();
                tiles.tiles[index as usize].changed |= live;
                tiles.restless.insert(index);
            }
        }
        tiles.restless.list(&mut self.restless);
    }

    /// Lists the tiles that are due, adds those that are missing, and frees those that are no longer needed.
    ///
    /// The tiles that are due stay restless, so the plan can be thrown away without losing anything.
    #[inline(always)]
    fn wake(&mut self, tiles: &mut Tiles, kind: PassKind) -> Result<()> {
        self.list_restless(tiles, kind);
        tiles.restless.clear();
        let spread = spread_changes(tiles, &self.restless, kind.generations).and_then(|()| tiles.fill_next_cells());
        match spread {
            Ok(()) => self.restless.iter().for_each(|&index| tiles.remove_if_idle(index)),
            Err(_) => self.restless.iter().for_each(|&index| tiles.restless.insert(index)),
        }
        tiles.restless.list(&mut self.awake);
        self.due.clear();
        let mut is_within_limit = true;
        self.due.extend(self.awake.iter().map(|&index| {
            let tile = &mut tiles.tiles[index as usize];
            is_within_limit &= tile.place.is_within_limit();
            Due { around: tile.around, awake: std::mem::take(&mut tile.awake), changed: tile.changed }
        }));
        if !is_within_limit {
            // This counts as running out of room, so that `auto` moves to an engine that can go right up to the limit.
            let error =
                Error::memory("the pattern is too near the limit of 2^60 cells from the origin for this engine");
            return Err(error.advise(Advice::UseEngine("auto or hashlife".into())));
        }
        spread
    }

    /// Steps a few jobs for each thread, or fewer if the deadline comes first.
    fn step_some(
        &mut self,
        pending: &mut Pending,
        tiles: &mut Tiles,
        kernel: &Kernel,
        workers: &Workers,
        deadline: Instant,
    ) {
        let Pending { kind, has_blocks, ref mut jobs, ref mut next } = *pending;
        let count = (jobs.len() - next.0).min(32 * workers.threads);
        let jobs = &mut jobs[next.0..][..count];
        let mut due = &mut self.due[next.1..][..jobs.iter().map(|job| job.length).sum()];
        let (plane, next_cells) = tiles.split();
        let mut targets = &mut pick_mut(next_cells, due.iter().map(Due::index))[..];
        let workers = workers.for_cells(due.len() as u64 * 64 * 64);
        let shares = jobs.iter_mut().enumerate().filter_map(|(index, job)| {
            Some((index, due.split_off_mut(..job.length)?, targets.split_off_mut(..job.length)?, job))
        });
        workers.each(shares.collect(), |(index, due, targets, job)| {
            if job.is_done || index > 0 && Instant::now() >= deadline {
                return;
            }
            if has_blocks {
                busy::step(kernel, kind, plane, due, targets);
            } else {
                scattered::step(kernel, kind, plane.cells, due, targets);
            }
            job.is_done = true;
        });
        jobs.iter().take_while(|job| job.is_done).for_each(|job| *next = (next.0 + 1, next.1 + job.length));
    }
}

/// Marks all that is within `distance` of a change as awake, and puts its tiles in the set of restless ones.
#[inline(always)]
fn spread_changes(tiles: &mut Tiles, restless: &[Index], distance: u32) -> Result<()> {
    for &index in restless {
        let changed = tiles.tiles[index as usize].changed;
        if changed.is_empty() {
            continue;
        }
        for (side, awake) in changed.spread(distance) {
            let tile = &tiles.tiles[index as usize];
            let neighbour = match tile.around[side] {
                MISSING => tiles.get_or_add(tile.place.beside(side))?,
                neighbour => neighbour,
            };
            tiles.tiles[neighbour as usize].awake |= awake;
            tiles.restless.insert(neighbour);
        }
    }
    Ok(())
}
