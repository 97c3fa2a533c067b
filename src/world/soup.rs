//! Random fill, as a pure function of seed, density and position.
//!
//! `shaders/soup.wgsl` is the same function. Users keep seeds, so neither may ever change.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The chance that a cell is live, in units of 2^-31.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Density(u32);

impl Density {
    const FULL: u32 = 1 << 31;
    pub const EMPTY: Self = Self(0);
    pub const HALF: Self = Self(Self::FULL / 2);

    pub fn new(fraction: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&fraction) {
            return Err(Error::input(format!("a density of {fraction} is not between 0 and 1"))
                .advise("write a fraction such as 0.3, or a percentage such as 30%"));
        }
        Ok(Self((fraction * f64::from(Self::FULL)).round() as u32))
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / f64::from(Self::FULL)
    }

    pub fn is_sound(self) -> bool {
        self.0 <= Self::FULL
    }

    pub fn units(self) -> u32 {
        self.0
    }
}

impl FromStr for Density {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let (number, scale) = text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
        let refuse = |error| Error::input("expected a density such as 0.3 or 30%").caused_by(error);
        Self::new(number.trim().parse::<f64>().map_err(refuse)? / scale)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Soup {
    pub seed: u64,
    pub density: Density,
}

impl Soup {
    /// A random seed below 2^32, which is easy to copy and survives any JSON reader.
    pub fn fresh_seed() -> u64 {
        rand::random::<u32>().into()
    }

    /// The 64 cells from column `64 * index` of row `y`, counted from the corner of the filled area.
    ///
    /// Each cell compares a random number with the density, from the top bit down. One draw gives a bit for all 64
    /// cells and settles half of the undecided ones, so a word takes about seven draws, or one at a density of a half.
    #[inline]
    pub fn word(self, index: u32, y: u32) -> u64 {
        if self.density.0 == Density::FULL {
            return u64::MAX;
        }
        let (mut live, mut open, mut density, mut draw) = (0, u64::MAX, self.density.0 << 1, 0);
        while density != 0 && open != 0 {
            let random = threefry([index | draw << 27, y], self.seed);
            if density >> 31 == 1 {
                live |= open & !random;
                open &= random;
            } else {
                open &= !random;
            }
            (density, draw) = (density << 1, draw + 1);
        }
        live
    }
}

/// Threefry-2x32 with 13 rounds (Salmon and others, 2011): a keyed bijection, so no two counters give the same word.
#[inline]
fn threefry(counter: [u32; 2], seed: u64) -> u64 {
    const ROTATIONS: [u32; 8] = [13, 15, 26, 6, 17, 29, 16, 24];
    let (low, high) = (seed as u32, (seed >> 32) as u32);
    let key = [low, high, low ^ high ^ 0x1bd1_1bda];
    let (mut a, mut b) = (counter[0].wrapping_add(key[0]), counter[1].wrapping_add(key[1]));
    for round in 0..13 {
        a = a.wrapping_add(b);
        b = b.rotate_left(ROTATIONS[round % 8]) ^ a;
        if round % 4 == 3 {
            let injection = round / 4 + 1;
            a = a.wrapping_add(key[injection % 3]);
            b = b.wrapping_add(key[(injection + 1) % 3]).wrapping_add(injection as u32);
        }
    }
    u64::from(b) << 32 | u64::from(a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_and_column_has_the_density_asked_for() {
        for fraction in [0.0, 0.01, 0.3, 0.5, 0.99, 1.0] {
            let soup = Soup { seed: 7, density: Density::new(fraction).unwrap() };
            let (mut rows, mut columns) = ([0.0; 1024], [0.0; 1024]);
            for (y, row) in rows.iter_mut().enumerate() {
                for (x, column) in columns.iter_mut().enumerate() {
                    let cell = (soup.word(x as u32 / 64, y as u32) >> (x % 64) & 1) as f64;
                    *row += cell;
                    *column += cell;
                }
            }
            let sigma = (1024.0 * fraction * (1.0 - fraction)).sqrt();
            assert!(rows.iter().chain(&columns).all(|n| (n - 1024.0 * fraction).abs() <= 5.0 * sigma), "{fraction}");
            assert!((rows.iter().sum::<f64>() / 1024.0 - 1024.0 * fraction).abs() <= 4.0 * sigma / 32.0, "{fraction}");
        }
    }

    #[test]
    fn a_percentage_and_its_fraction_are_the_same_density() {
        assert_eq!("30%".parse::<Density>().unwrap(), "0.3".parse().unwrap());
        let range = "not between 0 and 1";
        for (text, cause) in [("30", range), ("-0.1", range), ("NaN", range), ("half", "expected a density")] {
            assert!(text.parse::<Density>().unwrap_err().cause().contains(cause), "{text}");
        }
    }
}
