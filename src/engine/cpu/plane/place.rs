//! Where a tile is on the plane.

use crate::world::{COORDINATE_LIMIT, Point, Rect};

/// A tile's place, counted in tiles from the origin. Places sort in reading order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub y: i64,
    pub x: i64,
}

impl Place {
    pub fn of(cell: Point) -> Self {
        Self { x: cell.x >> 6, y: cell.y >> 6 }
    }

    /// The places that an area touches, counted in tiles.
    pub fn all_in(area: Rect) -> Rect {
        let (first, last) = (Self::of(area.origin()), Self::of(Point::new(area.right() - 1, area.bottom() - 1)));
        Rect::new(first.x, first.y, last.x.abs_diff(first.x) + 1, last.y.abs_diff(first.y) + 1)
    }

    /// Each of those places, in reading order.
    pub fn each(places: Rect) -> impl Iterator<Item = Self> {
        (places.y..places.bottom()).flat_map(move |y| (places.x..places.right()).map(move |x| Self { x, y }))
    }

    pub fn corner(self) -> Point {
        Point::new(self.x << 6, self.y << 6)
    }

    /// Whether every cell of the tile is within the coordinate limit.
    #[inline(always)]
    pub fn is_within_limit(self) -> bool {
        [self.x, self.y].iter().all(|at| (-COORDINATE_LIMIT / 64..COORDINATE_LIMIT / 64).contains(at))
    }

    /// One of the nine places round this one, in reading order.
    pub fn beside(self, side: usize) -> Self {
        Self { x: self.x + side as i64 % 3 - 1, y: self.y + side as i64 / 3 - 1 }
    }
}
