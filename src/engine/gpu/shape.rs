//! The variants of the step kernel. They differ only in speed, and which is fastest depends on the card.

use std::{fmt, str::FromStr};

use super::layout::GHOST_ROWS;
use crate::{
    error::{Error, Result},
    rule::circuit::Style,
};

/// Written `ROWSxTHREADS-GATES`, as in `6x128-2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Rows of eight words that each thread keeps in registers. More waste less on exchange, but fit fewer threads.
    pub rows: u32,
    /// Threads in a workgroup. More waste less on the rim, but make sleeping coarser.
    pub threads: u32,
    pub style: Style,
}

const fn shape(rows: u32, threads: u32, style: Style) -> Shape {
    Shape { rows, threads, style }
}

impl Shape {
    /// Quick to compile, for boards on which that matters more than the rate, and for rules with large circuits.
    pub const SMALL: Self = shape(2, 32, Style::TwoInput);

    /// For real GPUs, in the order that tuning tries them.
    const HARDWARE: [Self; 7] = [
        shape(6, 128, Style::TwoInput),
        shape(6, 128, Style::ThreeInput),
        shape(8, 128, Style::ThreeInput),
        shape(4, 128, Style::ThreeInput),
        shape(8, 64, Style::TwoInput),
        shape(4, 128, Style::TwoInput),
        shape(12, 64, Style::ThreeInput),
    ];

    /// A CPU has no registers to save, and pays dearly for each exchange.
    const SOFTWARE: [Self; 2] = [shape(16, 32, Style::TwoInput), shape(32, 16, Style::TwoInput)];

    /// The shapes worth timing, with the default first.
    pub fn candidates(is_software: bool) -> &'static [Self] {
        if is_software { &Self::SOFTWARE } else { &Self::HARDWARE }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::HARDWARE.into_iter().chain(Self::SOFTWARE).chain([Self::SMALL])
    }

    /// The height of a tile without its rim. It is a multiple of 32, so no block of the count map spans two tiles.
    pub fn kept_rows(self) -> u32 {
        self.rows * self.threads - 2 * GHOST_ROWS
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}-{}", self.rows, self.threads, if self.style == Style::TwoInput { 2 } else { 3 }))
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
