//! Runs a small pattern on the plane until all that is left is periodic or escaping.
//!
//! Escaping ships would soon leave any arena, so they are lifted out of it. That is never a guess. A ship is out only
//! while it is so far from the rest that light could not cross the gap before the next survey, and it is put back if the
//! rest comes nearer. Two ships are both out only if their courses can never meet.

mod lifespan;
mod ships;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use rustc_hash::FxHashMap;

use super::objects::{Catalogue, Cell, SmallRule, cells};
use crate::engine::cpu::arena::{Arena, Outgrown, PASS, Survey};
use crate::world::Rect;

pub use self::lifespan::{Lifespan, lifespan};
pub use self::ships::{Ship, Side};

/// Generations from one survey to the next. Most periods divide it.
const INTERVAL: u64 = 24;
/// How far from the rest a ship must be to stay out.
const SAFE_DISTANCE: i64 = INTERVAL as i64 + cells::REACH + 1;
/// The gap at which one is lifted. It is larger, so that the ship is not put straight back.
const LIFTING_GAP: i64 = SAFE_DISTANCE + 5;

/// The bounds on a run.
#[derive(Clone, Copy)]
pub struct Limits {
    /// From the origin.
    pub radius: u32,
    pub generations: u64,
    /// The area that may be changing at one time.
    pub changing_cells: u64,
}

/// The limit that a pattern passed before it settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutOff {
    Radius,
    Generations,
    ChangingCells,
}

impl From<Outgrown> for CutOff {
    fn from(_: Outgrown) -> Self {
        Self::Radius
    }
}

/// What is remembered of one side of the pattern.
#[derive(Clone, Copy, Default)]
struct Watch {
    /// How far out its outermost cell was at the last survey.
    edge: i64,
    /// When an unknown shape there may next be run to see if it is a ship, and how often one was not.
    next_try: u64,
    failures: u32,
}

pub struct Settler {
    pub catalogue: Catalogue,
    pub limits: Limits,
    pub generation: u64,
    /// The ships that have been lifted out of the arena.
    pub ships: Vec<Ship>,
    arena: Arena,
    survey: Survey,
    watches: [Watch; 4],
    /// The generation at which each hash was seen, since a ship was last lifted or put back.
    hashes: FxHashMap<u64, u64>,
    /// The cells when a hash repeated, and the generation at which they should be the same again.
    awaited: Option<(Vec<Cell>, u64)>,
}

impl Settler {
    pub fn new(rule: SmallRule, limits: Limits, vectors: Level) -> Self {
        Self {
            arena: Arena::new(rule.tables, limits.radius, vectors),
            catalogue: Catalogue::new(rule),
            limits,
            generation: 0,
            ships: Vec::new(),
            survey: Survey::default(),
            watches: Default::default(),
            hashes: FxHashMap::default(),
            awaited: None,
        }
    }

    /// Begins a run, at an even generation. No cell may be given twice. No two of the ships may ever meet.
    pub fn begin(&mut self, generation: u64, cells: &[Cell], ships: &[Ship]) -> Result<(), CutOff> {
        self.arena.clear();
        self.forget_hashes();
        (self.generation, self.watches) = (generation, Default::default());
        ships.clone_into(&mut self.ships);
        self.flip(cells)?;
        if ships.is_empty() { Ok(()) } else { self.look() }
    }

    fn flip(&mut self, cells: &[Cell]) -> Result<(), Outgrown> {
        cells.iter().try_for_each(|cell| self.arena.flip(cell.point()))
    }

    fn forget_hashes(&mut self) {
        self.hashes.clear();
        self.awaited = None;
    }

    /// The cells within `area`, or all but those of the ships that are out.
    pub fn cells(&mut self, area: Option<Rect>) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(if area.is_some() { 16 } else { 256 });
        self.arena.each_cell(area, |at| cells.push(Cell::from(at)));
        cells.sort_unstable();
        cells
    }

    /// Runs to the next survey. Returns true once the cells in the arena are proved to be periodic.
    pub fn advance(&mut self) -> Result<bool, CutOff> {
        for _ in 0..INTERVAL / PASS {
            if !self.arena.pass()? {
                return Ok(true);
            }
            self.generation += PASS;
        }
        self.look()?;
        if self.generation >= self.limits.generations {
            return Err(CutOff::Generations);
        }
        let is_large = self.survey.bounds().is_some_and(|bounds| bounds.cells() > self.limits.changing_cells.into());
        if is_large && self.arena.cells_awake() > self.limits.changing_cells {
            return Err(CutOff::ChangingCells);
        }
        Ok(self.has_repeated())
    }

    /// An arena falls asleep only if every period divides four. Any other is found here.
    fn has_repeated(&mut self) -> bool {
        let now = self.generation;
        if let Some((before, _)) = self.awaited.take_if(|(_, due)| *due == now)
            && before == self.cells(None)
        {
            return true;
        }
        if let Some(last) = self.hashes.insert(self.survey.hash, now).filter(|_| self.awaited.is_none()) {
            self.awaited = Some((self.cells(None), 2 * now - last));
        }
        false
    }

    /// Surveys the arena, puts back the ships that are no longer safe, and lifts those that have become so.
    fn look(&mut self) -> Result<(), CutOff> {
        loop {
            self.arena.survey(LIFTING_GAP, &mut self.survey);
            let Some(bounds) = self.survey.bounds() else { return Ok(()) };
            let is_unsafe = |ship: &Ship| !ship.has_left(bounds, SAFE_DISTANCE, self.generation);
            let Some(number) = self.ships.iter().position(is_unsafe) else {
                return (0..4).try_for_each(|side| self.lift_from(side, bounds));
            };
            let cells = self.ships.swap_remove(number).cells_at(&self.catalogue.rule, self.generation);
            self.flip(&cells)?;
            self.forget_hashes();
        }
    }

    /// Lifts all that is beyond the outermost gap on one side, if all of it is ships that are flying away.
    fn lift_from(&mut self, side_number: usize, bounds: Rect) -> Result<(), CutOff> {
        let (side, watch) = (Side::ALL[side_number], &mut self.watches[side_number]);
        let (edge, stretches) = (side.span(bounds)[1], &self.survey.stretches[side.axis]);
        let is_advancing = std::mem::replace(&mut watch.edge, edge) < edge;
        if !is_advancing {
            return Ok(());
        }
        let part = |stretches: &[std::ops::Range<i64>]| {
            let (start, end) = (stretches.first()?.start, stretches.last()?.end);
            let across = Rect { x: start, width: end.abs_diff(start), ..bounds };
            Some([across, Rect { y: start, height: end.abs_diff(start), ..bounds }][side.axis])
        };
        let (low, high) = stretches.split_at(if side.is_high { stretches.len() - 1 } else { 1 });
        let (outer, rest) = if side.is_high { (part(high), part(low)) } else { (part(low), part(high)) };
        let Some(outer) = outer else { return Ok(()) };
        // What has got far from the origin is likely enough to be a ship to be worth running.
        let distance = side.span(outer)[0];
        let may_run = distance >= 4 * LIFTING_GAP && self.generation >= watch.next_try;
        // Anything else is worth looking up only if it is as thin as the common ships are, once rows are rounded.
        if !may_run && edge - distance >= [7, 12][side.axis] {
            return Ok(());
        }
        let cells = self.cells(Some(outer));
        match self.ships_of(&cells, if may_run { distance as u64 / 16 } else { 0 }, rest) {
            Some(ships) if !ships.is_empty() => {
                self.ships.extend(ships);
                self.forget_hashes();
                self.flip(&cells)?;
            }
            None if may_run => {
                let watch = &mut self.watches[side_number];
                watch.failures += 1;
                watch.next_try = self.generation + (INTERVAL << watch.failures.min(8));
            }
            _ => {}
        }
        Ok(())
    }

    /// The cells as ships that will meet nothing, if that is what they are. A shape that is not in the catalogue is
    /// run for `most_period` generations.
    fn ships_of(&mut self, cells: &[Cell], most_period: u64, rest: Option<Rect>) -> Option<Vec<Ship>> {
        /// Ships nearer to each other than this are taken as one, since their boxes are too rough to keep them apart.
        const FLOTILLA: usize = 12;
        if cells.len() > if most_period == 0 { 24 } else { 1024 } {
            return None;
        }
        let mut ships: Vec<Ship> = Vec::new();
        for cluster in cells::clusters::<FLOTILLA>(cells) {
            let recalled = self.catalogue.recall(&cluster);
            let known = recalled.or_else(|| self.catalogue.identify(&cluster, most_period))?;
            let ship = Ship { known, place: cluster[0], since: self.generation };
            let has_left = rest.is_none_or(|rest| ship.has_left(rest, SAFE_DISTANCE, self.generation));
            let may_meet = self.ships.iter().chain(&ships).any(|other| ship.may_meet(other, self.generation));
            ships.push(Some(ship).filter(|ship| ship.known.cycle.moves() && has_left && !may_meet)?);
        }
        Some(ships)
    }
}
