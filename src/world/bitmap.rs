//! A dense rectangle of cells: what engines exchange.

use serde::{Deserialize, Serialize};

use super::{Point, Rect, Span, bits};

/// The cells of an area, row by row, packed as in [`bits`]. Bits past the width are zero.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bitmap {
    area: Rect,
    words: Vec<u64>,
}

impl Bitmap {
    /// Every cell is dead. The caller keeps the area small, by using [`Rect::chunks`] or by checking the budget.
    pub fn new(area: Rect) -> Self {
        Self { area, words: vec![0; (area.width.div_ceil(64) * area.height) as usize] }
    }

    pub fn from_fn(area: Rect, mut is_live: impl FnMut(Point) -> bool) -> Self {
        let mut bitmap = Self::new(area);
        for y in area.y..area.bottom() {
            let row = bitmap.row_mut(y);
            for x in 0..area.width as usize {
                row[x / 64] |= u64::from(is_live(Point::new(area.x + x as i64, y))) << (x % 64);
            }
        }
        bitmap
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Words in a row.
    pub fn stride(&self) -> usize {
        self.area.width.div_ceil(64) as usize
    }

    pub fn row(&self, y: i64) -> &[u64] {
        self.rows(y..y + 1)
    }

    pub fn rows(&self, rows: std::ops::Range<i64>) -> &[u64] {
        let start_of = |y: i64| (y - self.area.y) as usize * self.stride();
        &self.words[start_of(rows.start)..start_of(rows.end)]
    }

    pub fn row_mut(&mut self, y: i64) -> &mut [u64] {
        let stride = self.stride();
        &mut self.words[(y - self.area.y) as usize * stride..][..stride]
    }

    #[cfg(feature = "mpi")]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[cfg(feature = "mpi")]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    pub fn get(&self, at: Point) -> bool {
        self.area.contains(at) && bits::window(self.row(at.y), at.x - self.area.x) & 1 == 1
    }

    /// Adds the live cells of `span` that fall within the area.
    pub fn add(&mut self, span: Span<'_>) {
        if (self.area.y..self.area.bottom()).contains(&span.start.y) {
            let shift = span.start.x - self.area.x;
            let cells = shift..(shift + span.words.len() as i64 * 64).min(self.area.width as i64);
            bits::update(self.row_mut(span.start.y), cells, |x, old| old | bits::window(span.words, x - shift));
        }
    }

    /// Every row, from the top.
    pub fn spans(&self) -> impl Iterator<Item = Span<'_>> {
        (self.area.y..self.area.bottom()).map(|y| Span { start: Point::new(self.area.x, y), words: self.row(y) })
    }

    /// The first cell, in reading order, that differs from a bitmap of the same area.
    pub fn first_difference(&self, other: &Self) -> Option<Point> {
        let index = self.words.iter().zip(&other.words).position(|(a, b)| a != b)?;
        let bit = (self.words[index] ^ other.words[index]).trailing_zeros();
        let x = (index % self.stride()) as i64 * 64 + i64::from(bit);
        Some(self.area.origin() + Point::new(x, (index / self.stride()) as i64))
    }
}
