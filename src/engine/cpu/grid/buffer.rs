//! One of the CPU engine's two buffers: plain rows of words, divided into tiles.

use std::{marker::PhantomData, ops::Range};

use crate::engine::cpu::kernel::{MOST_WORDS, ROW_WORDS};
use crate::{error::Result, memory, platform::hints, world::Rect};

pub const TILE_WORDS: usize = MOST_WORDS;
pub const TILE_WIDTH: usize = TILE_WORDS * 64;
pub const TILE_HEIGHT: usize = 256;
const PADDING: usize = ROW_WORDS;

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

    /// `ROW_WORDS + 1` words of row `y`, starting one before `word`. Any that are off the row are junk.
    #[inline(always)]
    pub fn around(&self, word: usize, y: usize) -> &[u64] {
        &self.words[PADDING - 1 + y * self.stride + word..][..=ROW_WORDS]
    }

    pub fn first_row(&self) -> *const u64 {
        self.words[PADDING..].as_ptr()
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

    /// How many parts there are, if each column of tiles is cut every `height` rows.
    pub fn part_count(&self, height: usize) -> usize {
        self.tile_columns() * self.height.div_ceil(height)
    }

    /// The area of one of those parts, which are numbered in reading order.
    fn part_area(&self, height: usize, index: usize) -> Block {
        let (column, top) = (index % self.tile_columns(), index / self.tile_columns() * height);
        Block { words: self.words_of(column), rows: top..self.height.min(top + height) }
    }

    /// The parts that are `wanted`, each with its flag, for threads to write to side by side.
    pub fn parts_mut<'a>(&'a mut self, height: usize, wanted: &'a mut [bool]) -> Vec<(Part<'a>, &'a mut bool)> {
        let (first_row, stride) = (self.words[PADDING..].as_mut_ptr(), self.stride);
        let wanted = wanted.iter_mut().take(self.part_count(height)).enumerate().filter(|(_, wanted)| **wanted);
        let part = |index| Part { area: self.part_area(height, index), first_row, stride, buffer: PhantomData };
        wanted.map(|(index, flag)| (part(index), flag)).collect()
    }
}

/// The sole access to a rectangle of a buffer.
pub struct Part<'a> {
    area: Block,
    first_row: *mut u64,
    stride: usize,
    buffer: PhantomData<&'a mut CellBuffer>,
}

// SAFETY: a part stands for `&mut [u64]`s that nothing else can reach, and those may go to another thread.
unsafe impl Send for Part<'_> {}

impl Part<'_> {
    pub fn area(&self) -> &Block {
        &self.area
    }

    /// The buffer's, not the part's.
    pub fn first_row(&self) -> *const u64 {
        self.first_row
    }

    /// Some of the part's words. Both they and `y` are counted from the buffer's corner.
    #[inline(always)]
    pub fn row(&mut self, y: usize, words: Range<usize>) -> &mut [u64] {
        let Block { words: own, rows } = &self.area;
        assert!(rows.contains(&y));
        // SAFETY: the part's rectangle is within the buffer, which is borrowed for as long as the part lasts. Each of
        // the parts that `parts_mut` makes has another number, so their rectangles do not overlap.
        let row = unsafe { std::slice::from_raw_parts_mut(self.first_row.add(y * self.stride + own.start), own.len()) };
        &mut row[words.start - own.start..words.end - own.start]
    }
}
