//! One of the CPU engine's two buffers: plain rows of words, divided into tiles.

use std::ops::Range;

use super::tile;
use crate::{error::Result, memory, platform::hints, world::Rect};

/// Bits past the width are zero.
pub struct Plane {
    pub width: usize,
    pub height: usize,
    stride: usize,
    /// With `PADDING` before the first row and after the last.
    words: Vec<u64>,
}

const PADDING: usize = tile::PITCH;

/// A rectangle of a plane.
#[derive(Clone)]
pub struct Block {
    pub words: Range<usize>,
    pub rows: Range<usize>,
}

/// Long rows take an odd number of cache lines, or the rows of a tile would all compete for a few cache sets.
fn stride_for(width: u64) -> u64 {
    let words = width.div_ceil(64);
    if words < 64 { words } else { words.next_multiple_of(8) | 8 }
}

impl Plane {
    pub fn bytes_for(area: Rect) -> u128 {
        8 * u128::from(stride_for(area.width)) * u128::from(area.height)
    }

    pub fn new(area: Rect) -> Result<Self> {
        let (stride, height) = (stride_for(area.width) as usize, area.height as usize);
        let words = memory::zeroed(stride * height + 2 * PADDING)?;
        // Each row of a tile on a wide board is in another small page.
        hints::prefer_large_pages(&words);
        Ok(Self { width: area.width as usize, height, stride, words })
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[u64] {
        &self.words[PADDING + y * self.stride..][..self.width.div_ceil(64)]
    }

    /// A scratch row's worth of words from the one before `word`, and one more. Any that are off the row are junk.
    #[inline(always)]
    pub fn around(&self, word: usize, y: usize) -> &[u64] {
        &self.words[PADDING - 1 + y * self.stride + word..][..=tile::PITCH]
    }

    pub fn tile_columns(&self) -> usize {
        self.width.div_ceil(tile::WIDTH)
    }

    pub fn tile_rows(&self) -> usize {
        self.height.div_ceil(tile::HEIGHT)
    }

    /// The words of a row that lie in a column of tiles.
    pub fn words_of(&self, column: usize) -> Range<usize> {
        column * tile::WORDS..((column + 1) * tile::WORDS).min(self.width.div_ceil(64))
    }

    /// The rows of cells in a row of tiles.
    pub fn rows_of(&self, row: usize) -> Range<usize> {
        row * tile::HEIGHT..((row + 1) * tile::HEIGHT).min(self.height)
    }

    pub fn tile(&self, column: usize, row: usize) -> Block {
        Block { words: self.words_of(column), rows: self.rows_of(row) }
    }

    pub fn tile_rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [u64]> {
        self.words[PADDING..][..self.stride * self.height].chunks_mut(self.stride * tile::HEIGHT)
    }
}
