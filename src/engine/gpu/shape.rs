//! The step kernel's tile and its variants, which differ only in speed. The fastest depends on the card.

use std::{fmt, str::FromStr};

use crate::device::Vendor::{self, Amd, Apple, Intel, Nvidia, Other, Software};
use crate::error::{Error, Result};

/// The width of a strip, and so of every tile.
pub const STRIP_CELLS: u32 = 224;
/// Plain 32-bit words in a strip's row.
pub const STRIP_WORDS: u32 = STRIP_CELLS / 32;

/// Rows copied from each neighbouring band before a pass, and cells of rim round a tile.
///
/// A wrong cell spreads one cell a generation, so this is also the generations in a full pass.
pub const GHOST_ROWS: u32 = 16;

/// The instructions that a shape's gates are laid out for. All but the first have a circuit of their own for Life.
///
/// Each value is the last character of a shape's name.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    TwoInput = b'2',
    ThreeInput = b'3',
    /// Three-input gates, with some of the work given to the multipliers.
    MultiplyAdd = b'm',
    /// Two-input gates, and `a & b | c` in one instruction.
    AndOr = b'a',
}

/// Written `ROWSxTHREADS-LOGIC`, as in `6x128-2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Rows of eight words that each thread keeps in registers: an even number. With more rows, less time goes on
    /// exchanging rows between threads, but fewer threads fit on the card.
    pub rows: u32,
    /// Threads in a workgroup. With more threads, less of a tile is rim, but sleeping is coarser.
    pub threads: u32,
    pub logic: Logic,
}

pub(super) const fn shape(rows: u32, threads: u32, logic: Logic) -> Shape {
    Shape { rows, threads, logic }
}

/// Every shape and the vendors that it is offered to. A vendor's most promising shapes come first, and its last have
/// ever shorter tiles, for boards so wide that a tall one does not fit in a band.
const OFFERS: &[(Shape, &[Vendor])] = &[
    (shape(4, 128, Logic::MultiplyAdd), &[Nvidia]),
    (shape(8, 64, Logic::MultiplyAdd), &[Nvidia]),
    (shape(8, 128, Logic::MultiplyAdd), &[Nvidia]),
    (shape(6, 128, Logic::MultiplyAdd), &[Nvidia]),
    (shape(6, 128, Logic::ThreeInput), &[Nvidia]),
    (shape(8, 128, Logic::ThreeInput), &[Nvidia]),
    (shape(12, 64, Logic::ThreeInput), &[Nvidia]),
    (shape(4, 128, Logic::AndOr), &[Amd, Apple, Other]),
    (shape(6, 128, Logic::AndOr), &[Amd]),
    (shape(4, 128, Logic::ThreeInput), &[Nvidia, Intel, Apple, Other]),
    (shape(4, 128, Logic::TwoInput), &[Intel, Apple, Other]),
    (shape(6, 128, Logic::TwoInput), &[Amd, Apple, Other]),
    (shape(8, 64, Logic::TwoInput), &[Amd, Apple]),
    (shape(2, 128, Logic::AndOr), &[Amd, Intel, Apple, Other]),
    (shape(2, 128, Logic::ThreeInput), &[Nvidia, Intel, Other]),
    (shape(2, 64, Logic::ThreeInput), &[Nvidia, Amd, Intel, Apple, Other]),
    // A CPU has no registers to save, and pays dearly for each exchange.
    (shape(16, 32, Logic::TwoInput), &[Software]),
    (shape(32, 16, Logic::TwoInput), &[Software]),
    (shape(16, 16, Logic::TwoInput), &[Software]),
    (shape(16, 8, Logic::TwoInput), &[Software]),
    (Shape::SMALL, &[Nvidia, Amd, Intel, Apple, Other, Software]),
];

impl Shape {
    /// Quick to compile, for boards on which compile time matters more than the rate. It also has the shortest tile.
    pub const SMALL: Self = shape(2, 32, Logic::TwoInput);

    pub fn all() -> impl Iterator<Item = Self> {
        OFFERS.iter().map(|&(shape, _)| shape)
    }

    pub fn vendors(self) -> &'static [Vendor] {
        OFFERS.iter().find(|(shape, _)| *shape == self).map_or(&[], |&(_, vendors)| vendors)
    }

    /// The height of a tile without its rim. It is a multiple of 32, so no block of the count map spans two tiles.
    pub fn kept_rows(self) -> u32 {
        self.rows * self.threads - 2 * GHOST_ROWS
    }

    /// Only a software adapter has 16 rows a thread or more.
    pub fn is_for_software(self) -> bool {
        self.rows >= 16
    }

    /// A strip is stored in 2^this segments: one for each of a thread's rows, or as near as a power of two comes.
    /// A CPU's cache prefers a single segment.
    pub fn segment_bits(self) -> u32 {
        if self.is_for_software() { 0 } else { self.rows.trailing_zeros() }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}-{}", self.rows, self.threads, char::from(self.logic as u8)))
    }
}

impl FromStr for Shape {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|shape| shape.to_string() == text).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(|shape| shape.to_string()).collect();
            Error::input("there is no such kernel shape").advise(format!("choose from {}", names.join(", ")))
        })
    }
}
