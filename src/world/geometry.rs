//! Points and rectangles, in Golly's coordinates.

use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// No cell lies further than this from the origin, so sums and differences of coordinates fit in an `i64`.
pub const COORDINATE_LIMIT: i64 = 1 << 60;

/// The position of a cell. `x` grows rightwards and `y` downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl Point {
    /// The cell at column `x` of row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// The point, if it is within the coordinate limit.
    pub(crate) fn checked(x: i128, y: i128) -> Result<Self> {
        let range = -i128::from(COORDINATE_LIMIT)..i128::from(COORDINATE_LIMIT);
        if range.contains(&x) && range.contains(&y) {
            return Ok(Self::new(x as i64, y as i64));
        }
        Err(Error::input(format!("the position ({x}, {y}) is past the limit of 2^60 cells from the origin")))
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// The rectangle whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self { x, y, width, height }
    }

    pub(crate) const fn cell(at: Point) -> Self {
        Self::new(at.x, at.y, 1, 1)
    }

    /// The area that Golly gives a bounded board of this size.
    pub(crate) const fn centred(width: u64, height: u64) -> Self {
        Self::new(-((width / 2) as i64), -((height / 2) as i64), width, height)
    }

    /// The rectangle, if all of it is within the coordinate limit.
    pub(crate) fn checked(self) -> Result<Self> {
        let (x, y) = (i128::from(self.x), i128::from(self.y));
        Point::checked(x, y)?;
        Point::checked(x + i128::from(self.width.max(1)) - 1, y + i128::from(self.height.max(1)) - 1)?;
        Ok(self)
    }

    pub(crate) const fn origin(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// With an even side, the cell just right of the middle or just below it.
    pub(crate) const fn middle(self) -> Point {
        Point::new(self.x + (self.width / 2) as i64, self.y + (self.height / 2) as i64)
    }

    /// The first column past the rectangle.
    pub(crate) const fn right(self) -> i64 {
        self.x + self.width as i64
    }

    /// The first row past the rectangle.
    pub(crate) const fn bottom(self) -> i64 {
        self.y + self.height as i64
    }

    pub(crate) fn cells(self) -> u128 {
        u128::from(self.width) * u128::from(self.height)
    }

    pub(crate) fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Self::new(x, y, right.abs_diff(x), bottom.abs_diff(y)))
    }

    /// What is left when `hole` is cut out, as up to four parts.
    pub(crate) fn without(self, hole: Self) -> Vec<Self> {
        let Some(hole) = self.intersection(hole) else { return vec![self] };
        let parts = [
            Self { height: hole.y.abs_diff(self.y), ..self },
            Self { x: self.x, width: hole.x.abs_diff(self.x), ..hole },
            Self { x: hole.right(), width: self.right().abs_diff(hole.right()), ..hole },
            Self { y: hole.bottom(), height: self.bottom().abs_diff(hole.bottom()), ..self },
        ];
        parts.into_iter().filter(|part| part.cells() > 0).collect()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self::new(x, y, self.right().max(other.right()).abs_diff(x), self.bottom().max(other.bottom()).abs_diff(y))
    }

    /// The box round two boxes, either of which may be absent.
    pub(crate) fn around(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(Self::union)
    }

    pub(crate) fn moved(self, by: Point) -> Self {
        Self { x: self.x + by.x, y: self.y + by.y, ..self }
    }

    /// The rectangle with `margin` more cells on every side.
    pub(crate) fn grown(self, margin: u64) -> Self {
        Self::new(self.x - margin as i64, self.y - margin as i64, self.width + 2 * margin, self.height + 2 * margin)
    }

    /// Parts in reading order, small enough to pass between engines and files one at a time. A part is as wide as the
    /// rectangle, unless even one row is too large.
    pub(crate) fn chunks(self) -> impl Iterator<Item = Self> {
        self.chunks_of_planes(1)
    }

    /// The same for cells that take so many planes of bits.
    pub(crate) fn chunks_of_planes(self, planes: usize) -> impl Iterator<Item = Self> {
        /// 8 MiB: large enough to hide a round trip to the GPU.
        const MAX_CELLS: u64 = 1 << 26;
        self.tiles(MAX_CELLS, (MAX_CELLS / planes as u64 / self.width.max(256)).max(1))
    }

    /// Parts of at most this size, in reading order.
    pub(crate) fn tiles(self, width: u64, height: u64) -> impl Iterator<Item = Self> {
        (0..self.height.div_ceil(height)).flat_map(move |row| {
            (0..self.width.div_ceil(width)).map(move |column| {
                let (x, y) = (column * width, row * height);
                Self::new(self.x + x as i64, self.y + y as i64, width.min(self.width - x), height.min(self.height - y))
            })
        })
    }

    /// How far down this rectangle `chunk` ends, from 0 to 1.
    pub(crate) fn fraction_through(self, chunk: Self) -> f64 {
        (chunk.bottom() - self.y) as f64 / self.height as f64
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{} at {}", self.width, self.height, self.origin())
    }
}
