//! The census of one part of a board.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::objects::{Catalogue, Cell, Object, Sorted, Sorter, cells};
use crate::memory::Lease;
use crate::world::{Grid, Point, Rect};

/// How many objects of a kind are remembered by their places.
const EXAMPLES: usize = 8;

#[derive(Clone)]
pub struct Example {
    /// One of its cells on the board: the first in reading order.
    pub cell: Point,
    /// The box round it, which may reach past the board's edge.
    pub bounds: Rect,
}

#[derive(Default)]
pub struct Counts {
    /// Each kind, with an object of that kind, their number, and the first few in reading order.
    pub kinds: FxHashMap<Arc<str>, (Arc<Object>, u128, Vec<Example>)>,
    pub unsettled_cells: u128,
    /// The first of those.
    pub unsettled_at: Option<Point>,
}

fn reading_order(cell: Point) -> (i64, i64) {
    (cell.y, cell.x)
}

impl Counts {
    fn add(&mut self, object: &Arc<Object>, count: u128, examples: impl IntoIterator<Item = Example>) {
        let (_, total, first) =
            self.kinds.entry(object.apgcode.clone()).or_insert_with(|| (object.clone(), 0, Vec::new()));
        *total += count;
        for example in examples {
            let place = first.partition_point(|other| reading_order(other.cell) < reading_order(example.cell));
            first.insert(place, example);
            first.truncate(EXAMPLES);
        }
    }

    fn add_unsettled(&mut self, count: u128, at: Option<Point>) {
        self.unsettled_cells += count;
        self.unsettled_at = self.unsettled_at.into_iter().chain(at).min_by_key(|&at| reading_order(at));
    }

    pub fn absorb(&mut self, other: Self) {
        other.kinds.into_values().for_each(|(object, count, examples)| self.add(&object, count, examples));
        self.add_unsettled(other.unsettled_cells, other.unsettled_at);
    }
}

/// A part is seen with a margin of its surroundings, so an object on the line between two parts is whole in both. It is
/// counted by the one that has its first cell.
pub struct Part {
    pub grid: Grid,
    /// All that is being counted.
    pub area: Rect,
    pub core: Rect,
    pub margin: u64,
    /// The live cells in the core.
    pub population: u128,
    /// Where the cells are known to evolve as they would on the plane.
    pub visible: Rect,
    /// The cells that the [`Sorter`]'s probes may step after their first round.
    pub allowance: u64,
    pub stage: Stage,
    pub _lease: Lease,
}

pub enum Stage {
    /// With the cells, counted from the core's top-left one.
    Read(Vec<Cell>),
    Probing(Box<Sorter>),
    Counted(Counts),
}

impl Part {
    /// The part of a margin in which an object cannot be told for sure, since unseen cells may touch it.
    pub const UNSURE: u64 = 12;

    /// Goes on with the part for a tenth of a second or so.
    pub fn advance(&mut self, catalogue: &mut Catalogue) {
        const EFFORT: u64 = 1 << 22;
        let mut sorter = match std::mem::replace(&mut self.stage, Stage::Read(Vec::new())) {
            Stage::Read(mut cells) => {
                cells.sort_unstable();
                let visible = self.visible.moved(Point::default() - self.core.origin());
                Box::new(Sorter::new(&cells, visible, self.allowance, catalogue))
            }
            Stage::Probing(sorter) => sorter,
            counted @ Stage::Counted(_) => return self.stage = counted,
        };
        let is_sorted = sorter.probe(EFFORT, catalogue);
        self.stage = if is_sorted { Stage::Counted(self.count(sorter.finish())) } else { Stage::Probing(sorter) };
    }

    /// How many of its live cells to count as done, for a progress bar.
    pub fn done(&self) -> u128 {
        let Stage::Probing(sorter) = &self.stage else { return 0 };
        self.population * u128::from(self.allowance - sorter.allowance) / u128::from(self.allowance.max(1))
    }

    fn count(&self, sorted: Sorted) -> Counts {
        let (origin, mut counts) = (self.core.origin(), Counts::default());
        let mut unsettled = sorted.unsettled;
        for (place, object) in &sorted.objects {
            let bounds = cells::bounds(&object.cells).moved(origin + place.point());
            if self.core.encloses(bounds) {
                counts.add(object, 1, [Example { cell: origin + place.point(), bounds }]);
            } else if bounds.width.max(bounds.height) + Self::UNSURE > self.margin {
                unsettled.extend(cells::moved(&object.cells, *place));
            } else if self.core.intersection(bounds).is_some()
                && let Some(cell) = self.first_cell(object, *place).filter(|&cell| self.core.contains(cell))
            {
                counts.add(object, 1, [Example { cell, bounds }]);
            }
        }
        let unsettled = unsettled.iter().map(|cell| origin + cell.point()).filter(|&cell| self.core.contains(cell));
        unsettled.for_each(|cell| counts.add_unsettled(1, Some(cell)));
        counts
    }

    /// Where the view has the cell of the object that comes first on the board, of those in the area. Each copy of an
    /// object that lies across an edge has the same one, even if the copy is mirrored.
    fn first_cell(&self, object: &Object, place: Cell) -> Option<Point> {
        let cells = cells::moved(&object.cells, place).map(|cell| self.core.origin() + cell.point());
        let on_board = cells.filter_map(|cell| Some((self.grid.cell_at(cell)?, cell)));
        let first = on_board.filter(|(real, _)| self.area.contains(*real)).min_by_key(|(real, _)| reading_order(*real));
        first.map(|(_, cell)| cell)
    }
}
