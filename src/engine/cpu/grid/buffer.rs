//! One of the CPU engine's two buffers: plain rows of words, divided into tiles.

use std::ops::Range;

use crate::{error::Result, memory, platform::hints, world::Rect};

/// Generations in a full pass. They use up exactly one word of a tile's halo.
pub const DEPTH: usize = 32;
/// Words in a row of a tile with its halo: two of the widest vectors.
pub const PITCH: usize = 16;
pub const TILE_WORDS: usize = PITCH - 1;
pub const TILE_WIDTH: usize = TILE_WORDS * 64;
/// Taller tiles waste less on their halo, until they outgrow the cache.
pub const TILE_HEIGHT: usize = 256;
const PADDING: usize = PITCH;

/// Bits past the width are zero.
pub struct CellBuffer {
    pub width: usize,
    pub height: usize,
    pub stride: usize,
    /// With `PADDING` before the first row and after the last.
    words: Vec<u64>,
}

/// A rectangle of a buffer.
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

impl CellBuffer {
    pub fn bytes_for(area: Rect) -> u128 {
        8 * u128::from(stride_for(area.width)) * u128::from(area.height)
    }

    pub fn new(area: Rect) -> Result<Self> {
        let (stride, height) = (stride_for(area.width) as usize, area.height as usize);
        let words = memory::zeroed(stride * height + 2 * PADDING)?;
        // With small pages, each row of a tile on a wide board would be in a different page.
        hints::prefer_large_pages(&words);
        Ok(Self { width: area.width as usize, height, stride, words })
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[u64] {
        &self.words[PADDING + y * self.stride..][..self.width.div_ceil(64)]
    }

    /// `PITCH + 1` words of row `y`, starting one before `word`. Any that are off the row are junk.
    #[inline(always)]
    pub fn around(&self, word: usize, y: usize) -> &[u64] {
        &self.words[PADDING - 1 + y * self.stride + word..][..=PITCH]
    }

    pub fn tile_columns(&self) -> usize {
        self.width.div_ceil(TILE_WIDTH)
    }

    pub fn tile_rows(&self) -> usize {
        self.height.div_ceil(TILE_HEIGHT)
    }

    /// The words of a row that lie in a column of tiles.
    pub fn words_of(&self, column: usize) -> Range<usize> {
        column * TILE_WORDS..((column + 1) * TILE_WORDS).min(self.width.div_ceil(64))
    }

    /// The rows of cells in a row of tiles.
    pub fn rows_of(&self, row: usize) -> Range<usize> {
        row * TILE_HEIGHT..((row + 1) * TILE_HEIGHT).min(self.height)
    }

    pub fn tile(&self, column: usize, row: usize) -> Block {
        Block { words: self.words_of(column), rows: self.rows_of(row) }
    }

    pub fn tile_rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [u64]> {
        self.words[PADDING..][..self.stride * self.height].chunks_mut(self.stride * TILE_HEIGHT)
    }
}
