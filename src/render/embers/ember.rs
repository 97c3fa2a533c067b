//! What is remembered of a block from one picture to the next.

use crate::render::colours::{GRID, OUTSIDE};

#[derive(Clone, Copy, PartialEq)]
pub struct Ember {
    /// Its index in the palette.
    pub colour: u8,
    /// High if it has changed lately.
    pub warmth: u8,
}

impl Ember {
    /// For a block that was not in the last picture.
    pub const UNSEEN: Self = Self { colour: OUTSIDE, warmth: 0 };
    /// For one whose cells have been replaced since.
    pub const REDRAWN: Self = Self { colour: GRID, warmth: 0 };
}
