//! Where in a tile something is, as a set of rows and a set of columns.

use std::ops::{BitOrAssign, Range};

use crate::world::bits;

/// A bit for each row and each column. The cells that are marked lie where they cross.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub rows: u64,
    pub columns: u64,
}

impl BitOrAssign for Marks {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        (self.rows, self.columns) = (self.rows | other.rows, self.columns | other.columns);
    }
}

impl Marks {
    pub const ALL: Self = Self { rows: u64::MAX, columns: u64::MAX };

    /// The marks of the set bits in a tile's rows.
    #[inline(always)]
    pub fn of(rows: impl Iterator<Item = u64>) -> Self {
        let mut marks = Self::default();
        for (row, y) in rows.zip(0..64) {
            marks |= Self { rows: u64::from(row != 0) << y, columns: row };
        }
        marks
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.rows == 0
    }

    /// All that is within `distance` of these marks, which must not be empty. `distance` is at most 32. Each part comes
    /// with the tile that it is in: 0 to 8 in reading order, where 4 is this one.
    #[inline(always)]
    pub fn spread(self, distance: u32) -> impl Iterator<Item = (usize, Self)> {
        let (rows, columns) = (widened(self.rows, distance), widened(self.columns, distance));
        let across = u64::from(columns[0] != 0) | 2 | u64::from(columns[2] != 0) << 2;
        let tiles = across * (u64::from(rows[0] != 0) | 1 << 3 | u64::from(rows[2] != 0) << 6);
        bits::ones(tiles).map(move |tile| {
            let (x, y) = (tile as usize % 3, tile as usize / 3);
            (tile as usize, Self { rows: rows[y % 3], columns: columns[x] })
        })
    }
}

/// From the lowest set bit to the highest, and `distance` more at each end, in the words before, at and after `word`.
#[inline(always)]
fn widened(word: u64, distance: u32) -> [u64; 3] {
    let (below, above) = (word.trailing_zeros(), word.leading_zeros());
    [
        !(u64::MAX >> distance.saturating_sub(below)),
        u64::MAX << below.saturating_sub(distance) & u64::MAX >> above.saturating_sub(distance),
        !(u64::MAX << distance.saturating_sub(above)),
    ]
}

/// From the lowest set bit to just past the highest.
#[inline(always)]
pub fn span(word: u64) -> Range<i32> {
    word.trailing_zeros() as i32..64 - word.leading_zeros() as i32
}

/// The bits of a range within 0 to 64 that is not empty.
#[inline(always)]
pub fn mask(range: Range<i32>) -> u64 {
    u64::MAX << range.start & u64::MAX >> (64 - range.end)
}
