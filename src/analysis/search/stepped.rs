//! A batch of soups as the GPU has left them. `shaders/search.wgsl` describes the boards and the records.
//!
//! The GPU lifts whatever is alone near the edge of a soup's board, without knowing what it is. Here each such thing is
//! proved to be a spaceship that would have touched nothing had it stayed. If it is not, the soup is a hard case.

use crate::analysis::objects::{Catalogue, Cell, cells};
use crate::analysis::settle::Ship;
use crate::world::{Point, Rect, bits};

/// Cells along a tile, tiles along a soup's board, and generations in a pass.
pub const TILE: i64 = 24;
pub const TILES: i64 = 16;
pub const PASS: u64 = 4;

/// The shader's `Record`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Record {
    pub place: u32,
    pub content: u32,
}

enum Content {
    /// A row of a tile, at the end.
    Final,
    /// A row of a tile that was then emptied.
    Lifted,
    /// The box round the cells of a tile at the edge.
    Seen,
}

impl Record {
    const PASS_BITS: u32 = 11;
    pub const MOST_PASSES: u32 = (1 << Self::PASS_BITS) - 1;

    /// A final row of a tile, with one cell in it.
    pub fn of_cell(soup: usize, cell: Point) -> Self {
        let Point { x, y } = cell + Point::new(TILE * TILES / 2, TILE * TILES / 2);
        let tile = (soup as i64 * TILES + y / TILE) * TILES + x / TILE;
        Self { place: (tile as u32) << Self::PASS_BITS, content: ((y % TILE) << 24 | 1 << (x % TILE)) as u32 }
    }

    /// Adds the cells of a record for the same row. Returns false if it is for another.
    pub fn absorb(&mut self, other: Self) -> bool {
        let is_same_row = (self.place, self.content >> 24) == (other.place, other.content >> 24);
        self.content |= if is_same_row { other.content } else { 0 };
        is_same_row
    }

    fn tile(self) -> i64 {
        (self.place >> Self::PASS_BITS).into()
    }

    fn soup(self) -> usize {
        (self.tile() / (TILES * TILES)) as usize
    }

    fn generation(self) -> u64 {
        PASS * u64::from(self.place & Self::MOST_PASSES)
    }

    fn kind(self) -> Content {
        match self.content >> 30 {
            0 => Content::Final,
            1 => Content::Lifted,
            _ => Content::Seen,
        }
    }

    fn corner(self) -> Point {
        Point::new(TILE * (self.tile() % TILES - TILES / 2), TILE * (self.tile() / TILES % TILES - TILES / 2))
    }

    fn cells(self) -> impl Iterator<Item = Cell> {
        let start = self.corner() + Point::new(0, (self.content >> 24 & 31).into());
        bits::ones((self.content & 0xff_ffff).into()).map(move |x| Cell::from(start) + Cell::new(x.into(), 0))
    }

    fn seen(self) -> Rect {
        let [left, top, right, bottom] = [0, 5, 10, 15].map(|shift| i64::from(self.content >> shift & 31));
        Rect::cell(Point::new(left, top)).union(Rect::cell(Point::new(right, bottom))).moved(self.corner())
    }
}

pub struct Stepped {
    /// The number of the first soup.
    first: u64,
    pub generation: u64,
    is_hard: Vec<bool>,
    /// Each soup's records are together, and `ends` says where they stop.
    records: Vec<Record>,
    ends: Vec<usize>,
}

impl Stepped {
    pub fn new(first: u64, passes: u32, is_hard: Vec<bool>, unsorted: &[Record]) -> Self {
        let (mut ends, mut records) = (vec![0; is_hard.len()], vec![Record::default(); unsorted.len()]);
        let unsorted = || unsorted.iter().filter(|record| record.soup() < is_hard.len());
        unsorted().for_each(|record| ends[record.soup()] += 1);
        // Each count becomes the soup's start, and then moves to its end as the records are put in.
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &record in unsorted() {
            records[ends[record.soup()]] = record;
            ends[record.soup()] += 1;
        }
        Self { first, generation: PASS * u64::from(passes), is_hard, records, ends }
    }

    /// A soup's cells and the ships that have left it, or `None` if it is a hard case.
    pub fn state(&self, soup: u64, catalogue: &mut Catalogue) -> Option<(Vec<Cell>, Vec<Ship>)> {
        /// How far from a box that was seen, at the start of a pass, something may be touched during the pass.
        const DANGER: u64 = PASS - 1 + cells::REACH as u64;
        let index = Some((soup - self.first) as usize).filter(|&index| !self.is_hard[index])?;
        let records = &self.records[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]];
        let mut lifted: Vec<Record> =
            records.iter().filter(|row| matches!(row.kind(), Content::Lifted)).copied().collect();
        lifted.sort_unstable_by_key(|row| (row.generation(), row.place));
        let (inside, mut ships) = (Rect::centred((TILE * (TILES - 2)) as u64, (TILE * (TILES - 2)) as u64), Vec::new());
        for rows in lifted.chunk_by(|one, other| one.place == other.place) {
            let (cells, since) = (cells::sorted(rows.iter().flat_map(|row| row.cells())), rows[0].generation());
            let ship = Ship { known: catalogue.identify(&cells, 32)?, place: cells[0], since };
            let may_touch = |seen: &Record| {
                let [from, until] = [0, PASS].map(|later| ship.bounds_at(seen.generation() + later));
                from.union(until).intersection(seen.seen().grown(DANGER)).is_some()
            };
            let mut later =
                records.iter().filter(|seen| matches!(seen.kind(), Content::Seen) && seen.generation() >= since);
            if !ship.has_left(inside, DANGER as i64 + 1, since)
                || later.any(may_touch)
                || ships.iter().any(|other| ship.may_meet(other, since))
            {
                return None;
            }
            ships.push(ship);
        }
        let cells = records.iter().filter(|row| matches!(row.kind(), Content::Final)).flat_map(|row| row.cells());
        Some((cells.collect(), ships))
    }
}
