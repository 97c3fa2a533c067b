//! What has been worked out about each periodic shape.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::apgcode;
use super::cells::{self, Cell};
use super::small_rule::{Cycle, SmallRule};
use super::split::split;
use crate::world::Rect;

/// A spaceship counts as one only if it has this many generations of free flight ahead.
pub const FREE_FLIGHT: u64 = 16;

/// A still life, oscillator or spaceship that cannot be split, in one of its phases.
#[derive(Debug)]
pub struct Object {
    pub apgcode: Arc<str>,
    pub cycle: Cycle,
    /// Counted from the first of them.
    pub cells: Vec<Cell>,
}

/// A periodic shape. Places are counted from its first cell.
pub struct Known {
    pub cycle: Cycle,
    pub cells: Vec<Cell>,
    /// Each object that it consists of, with the place of the object's first cell.
    pub objects: Vec<(Cell, Arc<Object>)>,
    /// The box round all the phases of one period.
    pub period_bounds: Rect,
    /// The cells that are live in any phase, or for a spaceship at any time in its free flight, and their box.
    pub envelope: Vec<Cell>,
    pub envelope_bounds: Rect,
}

impl Known {
    /// The cells after `age` generations.
    pub fn after(&self, rule: &SmallRule, age: u64) -> Vec<Cell> {
        let Cycle { period, shift } = self.cycle;
        let start = cells::moved(&self.cells, shift.times(age / period)).collect();
        (0..age % period).fold(start, |cells: Vec<Cell>, age| rule.step(&cells, age))
    }
}

pub struct Catalogue {
    pub rule: SmallRule,
    shapes: FxHashMap<Vec<Cell>, Arc<Known>>,
    bytes: usize,
    /// Where a shape is put together to be looked up.
    key: Vec<Cell>,
}

impl Catalogue {
    /// At this size it starts afresh. The common shapes are soon back.
    pub const MOST_BYTES: usize = 2 << 20;

    pub fn new(rule: SmallRule) -> Self {
        Self { rule, shapes: FxHashMap::default(), bytes: 0, key: Vec::new() }
    }

    /// What is known already of cells in this shape.
    pub fn recall(&mut self, cells: &[Cell]) -> Option<Arc<Known>> {
        self.key.clear();
        self.key.extend(cells::moved(cells, Cell::ZERO - *cells.first()?));
        self.shapes.get(&self.key).cloned()
    }

    /// `None` unless the cells repeat within `most` generations.
    pub fn identify(&mut self, cells: &[Cell], most: u64) -> Option<Arc<Known>> {
        match self.recall(cells) {
            Some(known) => Some(known).filter(|known| known.cycle.period <= most),
            None => self.rule.cycle_within(cells, most).map(|cycle| self.add(self.key.clone(), cycle)),
        }
    }

    fn add(&mut self, cells: Vec<Cell>, cycle: Cycle) -> Arc<Known> {
        let mut ever_live = FxHashSet::default();
        self.rule.generations(cells.clone()).zip(0..=cycle.period).for_each(|(phase, _)| ever_live.extend(phase));
        let ever_live = cells::sorted(ever_live);
        let periods = if cycle.moves() { FREE_FLIGHT.div_ceil(cycle.period) } else { 1 };
        let envelope = cells::sorted((0..periods).flat_map(|done| cells::moved(&ever_live, cycle.shift.times(done))));
        let objects = self.objects_in(&cells, cycle);
        let [period_bounds, envelope_bounds] = [&ever_live, &envelope].map(|cells| cells::bounds(cells));
        let bytes = 400 + size_of::<Cell>() * (4 * cells.len() + envelope.capacity() + 2 * objects.len());
        if self.bytes + bytes > Self::MOST_BYTES {
            (self.shapes, self.bytes) = (FxHashMap::default(), 0);
        }
        self.bytes += bytes;
        let known = Known { cycle, cells: cells.clone(), objects, period_bounds, envelope, envelope_bounds };
        self.shapes.entry(cells).or_insert(Arc::new(known)).clone()
    }

    fn objects_in(&mut self, cells: &[Cell], cycle: Cycle) -> Vec<(Cell, Arc<Object>)> {
        let parts = split(&self.rule, cells, cycle.period);
        if parts.len() == 1 {
            let apgcode = apgcode::of(&self.rule, cells, cycle).into();
            return vec![(Cell::ZERO, Arc::new(Object { apgcode, cycle, cells: cells.to_vec() }))];
        }
        let mut objects = Vec::new();
        for part in parts {
            let known = self.identify(&part, cycle.period).expect("a part evolves alone as it does in the whole");
            objects.extend(known.objects.iter().map(|(place, object)| (part[0] + *place, object.clone())));
        }
        objects
    }
}
