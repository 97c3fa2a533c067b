//! Small patterns as lists of cells. Every list is in reading order, with no cell twice.

use std::ops::{Add, Sub};

use crate::world::{Point, Rect};

/// A place within 2^30 cells of the origin, or a move. It is one number, which sorts in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(i64);

impl Cell {
    pub const ZERO: Self = Self(0);
    /// After every real cell.
    pub(super) const END: Self = Self(i64::MAX / 2);

    pub const fn new(x: i64, y: i64) -> Self {
        Self((y << 32) + x)
    }

    pub const fn point(self) -> Point {
        let x = self.0 as i32 as i64;
        Point::new(x, (self.0 - x) >> 32)
    }

    pub const fn times(self, count: u64) -> Self {
        Self(self.0 * count as i64)
    }
}

impl From<Point> for Cell {
    fn from(at: Point) -> Self {
        Self::new(at.x, at.y)
    }
}

impl Add for Cell {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Cell {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

/// Two cells that are further apart than this, across or down, have no neighbour in common.
pub const REACH: i64 = 2;

/// All the places that a [`Cell`] can be.
pub(super) const EVERYWHERE: Rect = Rect::centred(1 << 31, 1 << 31);

pub fn sorted(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = cells.into_iter().collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

pub fn moved(cells: &[Cell], by: Cell) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |&cell| cell + by)
}

/// The box round the cells, which is empty if there are none.
pub fn bounds(cells: &[Cell]) -> Rect {
    let Some((first, last)) = cells.first().zip(cells.last()) else { return Rect::default() };
    let columns = cells.iter().map(|cell| cell.point().x);
    let (left, right) = columns.fold((i64::MAX, i64::MIN), |(left, right), x| (left.min(x), right.max(x)));
    let (top, bottom) = (first.point().y, last.point().y);
    Rect::new(left, top, right.abs_diff(left) + 1, bottom.abs_diff(top) + 1)
}

/// The move that makes the second list of the first, if there is one.
pub fn shift_between(from: &[Cell], to: &[Cell]) -> Option<Cell> {
    let shift = *to.first()? - *from.first()?;
    (from.len() == to.len() && moved(from, shift).eq(to.iter().copied())).then_some(shift)
}

/// A list of cells in some place.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub cells: &'a [Cell],
    /// What to add to each.
    pub shift: Cell,
    /// A box that they are then in.
    pub bounds: Rect,
    /// The distance, across and down, that counts as near.
    pub reach: i64,
}

impl Placed<'_> {
    /// Whether any of the cells is near one of `others`, once those have been moved by `shift`.
    pub fn is_near(self, others: &[Cell], shift: Cell) -> bool {
        let area = self.bounds.grown(self.reach as u64);
        let from_top = &others[others.partition_point(|&other| other + shift < area.origin().into())..];
        let in_rows = moved(from_top, shift).take_while(|&other| other < Cell::new(area.x, area.bottom()));
        in_rows.filter(|other| (area.x..area.right()).contains(&other.point().x)).any(|other| {
            let first =
                self.cells.partition_point(|&cell| cell + self.shift < other - Cell::new(self.reach, self.reach));
            let in_rows = moved(&self.cells[first..], self.shift - other);
            in_rows
                .take_while(|&apart| apart <= Cell::new(self.reach, self.reach))
                .any(|apart| apart.point().x.abs() <= self.reach)
        })
    }
}

/// Numbers that are joined into sets. Each set is known by its least member.
pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            (self.0[member as usize], member) = (above, above);
        }
        member
    }

    /// Returns whether the two were apart.
    #[inline]
    pub fn join(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other) as usize] = one.min(other);
        one != other
    }

    /// The cells of each set, where number `n` stands for `cells[n]`.
    pub fn lists(mut self, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let mut lists: Vec<Vec<Cell>> = Vec::with_capacity(cells.len() / 4);
        // Each number points to a lesser one of its set, whose entry has by then become the set's place in `lists`.
        for (number, &cell) in cells.iter().enumerate() {
            let above = self.0[number] as usize;
            self.0[number] = if above == number { lists.len() as u32 } else { self.0[above] };
            if above == number {
                lists.push(Vec::with_capacity(8));
            }
            lists[self.0[number] as usize].push(cell);
        }
        lists
    }
}

/// Divides the cells so that any two within `DISTANCE` of each other, across and down, stay together.
pub fn clusters<const DISTANCE: usize>(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let (mut sets, reach) = (Sets::new(cells.len()), DISTANCE as i64);
    // For each row above, the first cell that is not too far left.
    let mut firsts = [0; DISTANCE];
    for (number, &cell) in cells.iter().enumerate().skip(1) {
        if cells[number - 1] >= cell - Cell::new(reach, 0) {
            sets.join(number as u32 - 1, number as u32);
        }
        for (first, up) in firsts.iter_mut().zip(1..) {
            while cells[*first] < cell - Cell::new(reach, up) {
                *first += 1;
            }
            for near in (*first..).take_while(|&near| cells[near] <= cell - Cell::new(-reach, up)) {
                sets.join(near as u32, number as u32);
            }
        }
    }
    sets.lists(cells)
}
