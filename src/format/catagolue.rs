//! Catagolue's soups: the cells that a text's SHA-256 gives, under each symmetry.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use super::Pattern;
use crate::error::{Error, Result};
use crate::memory::Ledger;
use crate::text::excerpt;
use crate::world::{Point, Spans};

/// Where a copy of the cell (x, y) goes.
type Image = fn(i64, i64) -> (i64, i64);

const FLIP_ON: Image = |x, y| (x, -y);
const FLIP_BESIDE: Image = |x, y| (x, -1 - y);
const MIRROR_ON: Image = |x, y| (-x, y);
const MIRROR_BESIDE: Image = |x, y| (-1 - x, y);
const HALF_TURN_ON: Image = |x, y| (-x, -y);
const HALF_TURN_BESIDE: Image = |x, y| (-1 - x, -1 - y);
const QUARTER_TURN_ON: Image = |x, y| (y, -x);
const QUARTER_TURN_BESIDE: Image = |x, y| (y, -1 - x);
const TRANSPOSE: Image = |x, y| (y, x);

/// What is made of the hash's 256 bits, before any copies are added.
#[derive(Clone, Copy)]
enum Base {
    /// Rows of this many cells.
    Rows(i64),
    /// The cells of a 16×16 square that are on its diagonal or to the right.
    Triangle,
    /// That triangle, and the other one turned by a quarter.
    Triangles(Image),
}

/// An image "on" an axis shares that row or column with the original, and one "beside" it does not.
#[derive(Clone, Copy)]
pub struct Symmetry {
    name: &'static str,
    base: Base,
    /// Each adds a copy of all the cells so far.
    images: &'static [Image],
}

impl Symmetry {
    pub const ALL: [Self; 23] = [
        Self::square("C1", &[]),
        Self::square("C2_1", &[HALF_TURN_ON]),
        Self::square("C2_2", &[|x, y| (-x, -1 - y)]),
        Self::square("C2_4", &[HALF_TURN_BESIDE]),
        Self::square("C4_1", &[HALF_TURN_ON, QUARTER_TURN_ON]),
        Self::square("C4_4", &[HALF_TURN_BESIDE, QUARTER_TURN_BESIDE]),
        Self::square("D2_+1", &[FLIP_ON]),
        Self::square("D2_+2", &[FLIP_BESIDE]),
        Self::new("D2_x", Base::Triangle, &[TRANSPOSE]),
        Self::square("D4_+1", &[FLIP_ON, MIRROR_ON]),
        Self::square("D4_+2", &[FLIP_ON, MIRROR_BESIDE]),
        Self::square("D4_+4", &[FLIP_BESIDE, MIRROR_BESIDE]),
        Self::new("D4_x1", Base::Triangles(QUARTER_TURN_ON), &[TRANSPOSE, HALF_TURN_ON]),
        Self::new("D4_x4", Base::Triangles(QUARTER_TURN_BESIDE), &[TRANSPOSE, HALF_TURN_BESIDE]),
        Self::new("D8_1", Base::Triangle, &[TRANSPOSE, FLIP_ON, MIRROR_ON]),
        Self::new("D8_4", Base::Triangle, &[TRANSPOSE, FLIP_BESIDE, MIRROR_BESIDE]),
        Self::square("D2_+1_gO1s0", &[|x, y| (x, -2 - y)]),
        Self::square("D2_+1_gO1s1", &[|x, y| (x - 1, -2 - y)]),
        Self::square("D2_+1_gO1s2", &[|x, y| (x - 2, -2 - y)]),
        Self::new("8x32", Base::Rows(32), &[]),
        Self::new("4x64", Base::Rows(64), &[]),
        Self::new("2x128", Base::Rows(128), &[]),
        Self::new("1x256", Base::Rows(256), &[]),
    ];

    const fn new(name: &'static str, base: Base, images: &'static [Image]) -> Self {
        Self { name, base, images }
    }

    const fn square(name: &'static str, images: &'static [Image]) -> Self {
        Self::new(name, Base::Rows(16), images)
    }

    /// The soup of a root and a number, which are written together as `text`. A cell on an axis may come twice.
    pub fn soup(self, text: &str) -> Vec<Point> {
        let (hash, mut cells) = (Sha256::digest(text), Vec::with_capacity(160 << self.images.len()));
        let width = if let Base::Rows(width) = self.base { width } else { 16 };
        // A long thin soup is centred, to leave it as much room on each side.
        let left = if width > 16 { -width / 2 } else { 0 };
        let words = hash.as_chunks().0.iter().map(|&bytes| u64::from_be_bytes(bytes).reverse_bits());
        let live = words.zip(0..).flat_map(|(word, n)| crate::world::bits::ones(word).map(move |bit| 64 * n + bit));
        for (x, y) in live.map(|bit| (i64::from(bit) & (width - 1), i64::from(bit) >> width.ilog2())) {
            if x >= y || matches!(self.base, Base::Rows(_)) {
                cells.push((left + x, y));
            }
            if let (Base::Triangles(turn), true) = (self.base, x <= y) {
                cells.push(turn(x, y));
            }
        }
        // Catagolue keeps an older form of C2_2 for the roots that the version of that time made.
        let older: &[Image] = &[|x, y| (-1 - x, -y)];
        for image in if self.name == "C2_2" && text.starts_with("l_") { older } else { self.images } {
            (0..cells.len()).for_each(|number| cells.push(image(cells[number].0, cells[number].1)));
        }
        cells.into_iter().map(|(x, y)| Point::new(x, y)).collect()
    }
}

impl Default for Symmetry {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Symmetry {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|symmetry| symmetry.name.eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            Error::input(format!("there is no symmetry called {}", excerpt(text)))
                .advise(format!("choose from {}", Self::ALL.map(|symmetry| symmetry.name).join(", ")))
        })
    }
}

/// What comes before the symmetry in a soup's name, such as `soup:C1:k_teralife13616`.
pub const PREFIX: &str = "soup:";

/// The soup of this name, or `None` if it is not the name of one.
pub fn pattern(name: &str, ledger: &Ledger) -> Option<Result<Pattern>> {
    let parts = name.strip_prefix(PREFIX)?.split_once(':');
    let wrong = || Error::input("a soup is named by its symmetry, root and number, as in soup:C1:k_teralife13616");
    Some(parts.ok_or_else(wrong).and_then(|(symmetry, text)| {
        let cells = Spans::from_points(symmetry.parse::<Symmetry>()?.soup(text), ledger)?.into();
        let mut pattern = Pattern { cells, ledger: ledger.clone(), ..Pattern::default() };
        pattern.notes.add_name(name);
        Ok(pattern)
    }))
}
