//! The variants of the step kernel. They differ only in speed, and which is fastest depends on the card.

use std::{fmt, str::FromStr};

use super::layout::{GHOST_ROWS, STRIP_WORDS};
use crate::{
    device::Vendor::{self, Amd, Apple, Intel, Nvidia, Other, Software},
    error::{Error, Result},
};

/// The instructions that a shape's gates are laid out for. All but the first have a circuit of their own for Life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    TwoInput,
    ThreeInput,
    /// Three-input gates, with some of the work given to the multipliers.
    MultiplyAdd,
    /// Two-input gates, and `a & b | c` in one instruction.
    AndOr,
}

/// Written `ROWSxTHREADS-LOGIC`, as in `6x128-2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Rows of eight words that each thread keeps in registers: an even number. More waste less on exchange, but fit
    /// fewer threads on the card.
    pub rows: u32,
    /// Threads in a workgroup. More waste less on the rim, but make sleeping coarser.
    pub threads: u32,
    pub logic: Logic,
}

const fn shape(rows: u32, threads: u32, logic: Logic) -> Shape {
    Shape { rows, threads, logic }
}

/// Every shape and the vendors that it is offered to. Each vendor's are in the order of their promise, and end with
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
    /// Quick to compile, for boards on which that matters more than the rate. It also has the shortest tile.
    pub const SMALL: Self = shape(2, 32, Logic::TwoInput);

    pub fn all() -> impl Iterator<Item = Self> {
        OFFERS.iter().map(|&(shape, _)| shape)
    }

    pub fn offered_to(vendor: Vendor) -> impl Iterator<Item = Self> {
        Self::all().filter(move |shape| shape.vendors().contains(&vendor))
    }

    pub fn vendors(self) -> &'static [Vendor] {
        OFFERS.iter().find(|(shape, _)| *shape == self).map_or(&[], |&(_, vendors)| vendors)
    }

    /// The height of a tile without its rim. It is a multiple of 32, so no block of the count map spans two tiles.
    pub fn kept_rows(self) -> u32 {
        self.rows * self.threads - 2 * GHOST_ROWS
    }

    /// A strip's rows are stored in 2^this piles: one for each of a thread's rows, or as near as a power of two comes.
    /// The tallest threads are a CPU's, whose cache prefers a single pile.
    pub fn pile_bits(self) -> u32 {
        if self.rows >= 16 { 0 } else { self.rows.trailing_zeros() }
    }

    /// The words of 32 cells that a thread steps and that are not rim, on average.
    pub fn kept_words(self) -> f64 {
        f64::from(STRIP_WORDS * self.kept_rows()) / f64::from(self.threads)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let logic = match self.logic {
            Logic::TwoInput => '2',
            Logic::ThreeInput => '3',
            Logic::MultiplyAdd => 'm',
            Logic::AndOr => 'a',
        };
        f.pad(&format!("{}x{}-{logic}", self.rows, self.threads))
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
