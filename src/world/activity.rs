//! A screen-sized summary of what is changing on a board.
//!
//! A cell is *changing* if it will be in the other state two generations from now. Still lifes and period-2 ash have no
//! such cells. Looking ahead, and not back, needs no record of the past, so it works on a board that is paused, has
//! just been edited or has just jumped a trillion generations.

use bytemuck::{Pod, Zeroable};

use super::{Point, Rect};

/// A fraction of a block's cells, as the exponent and first six mantissa bits of an `f32`.
///
/// So one cell in the largest block is still more than none, shares sort as their fractions do, and there are few enough
/// to index a table with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Share(pub u16);

impl Share {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self::new(1.0);
    /// The bits of an `f32` that are left out.
    pub const DROPPED_BITS: u32 = 17;

    #[inline]
    pub const fn new(fraction: f32) -> Self {
        Self((fraction.to_bits() >> Self::DROPPED_BITS) as u16)
    }

    /// The share that `count` cells have of a block of side `2^level`.
    #[inline]
    pub fn of(count: f32, level: u32) -> Self {
        Self::new(count * f32::from_bits(127u32.saturating_sub(2 * level).max(1) << 23))
    }

    pub fn fraction(self) -> f32 {
        f32::from_bits(u32::from(self.0) << Self::DROPPED_BITS)
    }
}

/// The blocks are those of a [`Raster`](super::Raster) of the same view.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub origin: Point,
    pub level: u32,
    pub width: u32,
    pub height: u32,
    /// For each block, row by row, the share of its cells that are live, and the share that are changing.
    pub live: Vec<Share>,
    pub changing: Vec<Share>,
}

impl Activity {
    /// How many generations on a cell is compared with itself.
    pub const LOOK_AHEAD: u32 = 2;

    /// The activity of `blocks`, which are counted from the cell `corner`.
    pub fn new(corner: Point, blocks: Rect, level: u32, [live, changing]: [Vec<Share>; 2]) -> Self {
        let origin = corner + Point::new(blocks.x << level, blocks.y << level);
        Self { origin, level, width: blocks.width as u32, height: blocks.height as u32, live, changing }
    }

    /// Rounds the changing cells of a 32×32 block to a square, and returns its root. That takes five bits, which an
    /// engine has to spare beside the block's population.
    #[inline]
    pub fn root_of(count: u16) -> u16 {
        ((f32::from(count).sqrt() + 0.5) as u16).min(31)
    }
}
