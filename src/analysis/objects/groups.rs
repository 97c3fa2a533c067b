//! The groups of cells that a pattern is being sorted into, and which of them lie near a place.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalogue::{Catalogue, Known};
use super::cells::{self, Cell, Placed, REACH};
use crate::world::Rect;

/// A shape that repeats within this many generations is found without a probe. Nearly all do.
pub const SHORT_PERIOD: u64 = 4;

pub enum Behaviour {
    /// It repeats when alone.
    Repeats(Arc<Known>),
    /// It does not soon. These cells are live in its next few generations.
    Changes(Vec<Cell>),
    /// It reaches the edge of what can be seen, so there is no telling.
    Unseen,
    /// Its cells are now another group's.
    Replaced,
}

pub struct Group {
    pub cells: Vec<Cell>,
    pub behaviour: Behaviour,
    /// The box round the envelope.
    pub bounds: Rect,
}

impl Group {
    /// Cells that do not touch any others. Nothing is known outside `visible`.
    pub fn of(cells: Vec<Cell>, visible: Rect, catalogue: &mut Catalogue) -> Self {
        let bounds = cells::bounds(&cells);
        if !visible.encloses(bounds) {
            return Self { cells, behaviour: Behaviour::Unseen, bounds };
        }
        if let Some(known) = catalogue.identify(&cells, SHORT_PERIOD) {
            return Self::repeating(cells, known, visible);
        }
        let phases = catalogue.rule.generations(cells.clone()).take(SHORT_PERIOD as usize);
        let envelope = phases.reduce(|one, other| cells::sorted(one.into_iter().chain(other))).unwrap_or_default();
        Self { cells, bounds: cells::bounds(&envelope), behaviour: Behaviour::Changes(envelope) }
    }

    pub fn repeating(cells: Vec<Cell>, known: Arc<Known>, visible: Rect) -> Self {
        let bounds = known.envelope_bounds.moved(cells[0].point());
        let behaviour = if visible.encloses(bounds) { Behaviour::Repeats(known) } else { Behaviour::Unseen };
        Self { cells, behaviour, bounds }
    }

    pub fn known(&self) -> Option<&Arc<Known>> {
        if let Behaviour::Repeats(known) = &self.behaviour { Some(known) } else { None }
    }

    pub fn is_ship(&self) -> bool {
        self.known().is_some_and(|known| known.cycle.moves())
    }

    /// The cells that it is known to use.
    pub fn envelope(&self) -> Placed<'_> {
        let (cells, shift) = match &self.behaviour {
            Behaviour::Repeats(known) => (&known.envelope, self.cells[0]),
            Behaviour::Changes(envelope) => (envelope, Cell::ZERO),
            Behaviour::Unseen | Behaviour::Replaced => (&self.cells, Cell::ZERO),
        };
        Placed { cells, shift, bounds: self.bounds, reach: REACH }
    }

    pub fn is_near(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.envelope(), other.envelope());
        let (small, large) = if ours.cells.len() < theirs.cells.len() { (ours, theirs) } else { (theirs, ours) };
        small.is_near(large.cells, large.shift)
    }
}

pub struct Groups {
    pub all: Vec<Group>,
    pub visible: Rect,
    /// The groups whose boxes reach into each square. With only a few groups it is not worth filling.
    squares: FxHashMap<Cell, Vec<u32>>,
}

impl Groups {
    const FEW: usize = 128;
    const SQUARE_LEVEL: u32 = 5;

    pub fn new(all: Vec<Group>, visible: Rect) -> Self {
        let mut groups = Self { all, visible, squares: FxHashMap::default() };
        if groups.all.len() > Self::FEW {
            (0..groups.all.len()).for_each(|number| groups.enter(number));
        }
        groups
    }

    pub fn add(&mut self, group: Group) {
        self.all.push(group);
        if !self.squares.is_empty() {
            self.enter(self.all.len() - 1);
        }
    }

    fn squares_of(area: Rect) -> impl Iterator<Item = Cell> {
        let range = |start: i64, end: i64| start >> Self::SQUARE_LEVEL..=(end - 1) >> Self::SQUARE_LEVEL;
        range(area.y, area.bottom()).flat_map(move |y| range(area.x, area.right()).map(move |x| Cell::new(x, y)))
    }

    fn enter(&mut self, number: usize) {
        let Group { cells, bounds, .. } = &self.all[number];
        // A long diagonal line has a box of far more squares than it has cells.
        let squares = if bounds.cells() >> (2 * Self::SQUARE_LEVEL) > cells.len() as u128 {
            let Placed { cells, shift, .. } = self.all[number].envelope();
            cells::sorted(cells::moved(cells, shift).flat_map(|cell| Self::squares_of(Rect::cell(cell.point()))))
        } else {
            Self::squares_of(*bounds).collect()
        };
        squares.into_iter().for_each(|square| self.squares.entry(square).or_default().push(number as u32));
    }

    /// The groups, in order, whose boxes are within `distance` of `area`. It may leave out one whose cells are not.
    pub fn around(&self, area: Rect, distance: i64) -> Vec<usize> {
        let area = area.grown(distance as u64);
        let is_there = |&number: &usize| {
            let Group { bounds, behaviour, .. } = &self.all[number];
            bounds.intersection(area).is_some() && !matches!(behaviour, Behaviour::Replaced)
        };
        if self.squares.is_empty() || area.cells() >> (2 * Self::SQUARE_LEVEL) > self.all.len() as u128 {
            return (0..self.all.len()).filter(is_there).collect();
        }
        let listed = Self::squares_of(area).filter_map(|square| self.squares.get(&square)).flatten();
        let mut found: Vec<usize> = listed.map(|&number| number as usize).filter(is_there).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The other groups that may affect this one.
    pub fn neighbours(&self, number: usize) -> impl Iterator<Item = usize> {
        let group = &self.all[number];
        let around = self.around(group.bounds, REACH).into_iter();
        around.filter(move |&other| other != number && group.is_near(&self.all[other]))
    }
}
