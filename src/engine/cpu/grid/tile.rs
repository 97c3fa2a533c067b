//! Copying a tile to and from the scratch block in which it is stepped.
//!
//! A tile is copied, with a halo of its surroundings, to a scratch block, advanced there by up to 32 generations, and
//! copied to the other buffer. The board crosses the memory bus once for all of them.
//!
//! The scratch is updated in place, and its cells drift: the new state of a cell is written one column to the right and
//! one row up. A word then needs only the word before it, and a row is overwritten only once nothing needs it. The halo
//! goes stale by two columns a generation on the left, and the block gets two rows shorter.

use std::ops::Range;

use super::buffer::{Block, CellBuffer, DEPTH, PITCH, TILE_HEIGHT};
use super::wake::{PATCH_ROWS, Patches};
use crate::platform::hints::prefetch;
use crate::world::{Edges, bits};

pub const SCRATCH_ROWS: usize = TILE_HEIGHT + 2 * DEPTH;
/// Words before the first row, so that every word has one before it.
pub const LEAD: usize = 8;

/// The spare rows at the end let a kernel work in whole groups of rows.
#[repr(align(64))]
pub struct Scratch(pub [u64; LEAD + PITCH * (SCRATCH_ROWS + 8)]);

impl Scratch {
    pub const EMPTY: Self = Self([0; LEAD + PITCH * (SCRATCH_ROWS + 8)]);

    #[inline(always)]
    pub fn rows(&mut self) -> &mut [[u64; PITCH]] {
        self.0[LEAD..].as_chunks_mut().0
    }
}

/// Where a scratch block has live cells. With the drift they spread only up and to the right, by two a generation.
pub struct Live {
    /// At the start of the pass.
    pub rows: Range<usize>,
    /// At any time in the pass.
    pub words: Range<usize>,
}

/// A tile, or the part of one that is awake.
pub struct Tile<'a> {
    pub source: &'a CellBuffer,
    pub edges: Edges,
    pub block: Block,
}

impl Tile<'_> {
    /// Rows of the scratch that are valid with `remaining` generations to go.
    pub fn scratch_rows(&self, remaining: usize) -> usize {
        self.block.rows.len() + 2 * remaining
    }

    /// Fills the scratch so that the tile drifts onto word 1 after `generations`. `None` if no cell is live.
    #[inline(always)]
    pub fn load(&self, scratch: &mut Scratch, generations: usize) -> Option<Live> {
        match self.block.words.len() + 1 {
            ..=4 => self.load_words::<4>(scratch, generations),
            5..=8 => self.load_words::<8>(scratch, generations),
            _ => self.load_words::<PITCH>(scratch, generations),
        }
    }

    /// Fills `N` words of each row. Stale cells in the other words can reach only the halo.
    ///
    /// The loops are plain ones, because `array::from_fn` is not always inlined, and then has no vector instructions.
    #[inline(always)]
    fn load_words<const N: usize>(&self, scratch: &mut Scratch, generations: usize) -> Option<Live> {
        let (Block { words, rows }, CellBuffer { width, height, .. }) = (&self.block, self.source);
        let cell_of = |word: usize| ((words.start + word) * 64 + generations) as i64 - 64;
        let (in_use, mut on_board) = (words.len() + 1, [0; N]);
        for (word, mask) in on_board[..in_use].iter_mut().enumerate() {
            *mask = bits::low(*width as i64 - cell_of(word)) & !bits::low(-cell_of(word));
        }
        // Only the first word and the last two can hold cells from past an edge.
        let wraps = |word: &usize| self.edges == Edges::Wrap && on_board[*word] != u64::MAX;
        let wrapping = [0, in_use - 2, in_use - 1].map(|word| Some(word).filter(wraps));

        let (scratch, mut columns) = (&mut scratch.rows()[..rows.len() + 2 * generations], [0; N]);
        for (out, y) in scratch.iter_mut().zip(rows.start as i64 - generations as i64..) {
            let y = match self.edges {
                _ if (0..*height as i64).contains(&y) => y as usize,
                Edges::Wrap => y.rem_euclid(*height as i64) as usize,
                Edges::Dead => {
                    out[..N].fill(0);
                    continue;
                }
            };
            let (cells, mut shifted) = (self.source.around(words.start, y), [0; N]);
            for i in 0..N {
                shifted[i] = (cells[i] >> generations | cells[i + 1] << (64 - generations)) & on_board[i];
                columns[i] |= shifted[i];
            }
            out[..N].copy_from_slice(&shifted);
            for &word in wrapping.iter().flatten() {
                out[word] = wrapped(self.source.row(y), *width, cell_of(word));
            }
        }
        let mut columns = columns.map(|column| column != 0);
        wrapping.into_iter().flatten().for_each(|word| columns[word] = true);
        let words = extent(&columns, |&is_live| is_live)?;
        let rows = extent(scratch, |row| !is_empty(&row[..N]))?;
        Some(Live { rows, words: words.start..in_use.min(words.end + 1) })
    }

    /// The rows and the columns of the scratch that lie just outside a board with dead edges.
    /// Clearing them after each generation shields the board from the cells further out.
    #[inline(always)]
    pub fn outside(&self, remaining: usize) -> (impl Iterator<Item = usize>, impl Iterator<Item = usize>) {
        let Block { words, rows } = &self.block;
        let (left, top) = ((words.start * 64 + remaining) as i64 - 64, rows.start as i64 - remaining as i64);
        let within = |at: i64, end: usize| usize::try_from(at).ok().filter(|&at| at < end && self.edges == Edges::Dead);
        let rows = [-1, self.source.height as i64].map(|y| within(y - top, self.scratch_rows(remaining)));
        let columns = [-1, self.source.width as i64].map(|x| within(x - left, PITCH * 64));
        (rows.into_iter().flatten(), columns.into_iter().flatten())
    }

    #[inline(always)]
    pub fn clear_outside(&self, scratch: &mut Scratch, remaining: usize) {
        let ((ys, xs), rows) = (self.outside(remaining), &mut scratch.rows()[..self.scratch_rows(remaining)]);
        ys.for_each(|y| rows[y] = [0; PITCH]);
        xs.for_each(|x| rows.iter_mut().for_each(|row| row[x / 64] &= !(1 << (x % 64))));
    }

    /// The tile's rows in `target`, which is its row of tiles in the other buffer.
    #[inline(always)]
    fn rows_in<'t>(&self, target: &'t mut [u64]) -> impl Iterator<Item = &'t mut [u64]> {
        let (Block { words, rows }, stride) = (self.block.clone(), self.source.stride);
        let from_top = target[rows.start % TILE_HEIGHT * stride..].chunks_mut(stride);
        from_top.take(rows.len()).map(move |row| &mut row[words.clone()])
    }

    /// Prefetches some rows of the tile's place in `target`, and of the tile to its right, which is loaded next.
    #[inline(always)]
    pub fn prefetch(&self, target: &[u64], rows: Range<usize>) {
        let (Block { words, rows: own }, stride) = (&self.block, self.source.stride);
        for y in own.start + rows.start..own.end.min(own.start + rows.end) {
            let next = self.source.around(words.end - 1, y);
            let target = &target[y % TILE_HEIGHT * stride..][words.clone()];
            let lines = [next.get(PITCH / 2), next.last(), target.get(PITCH / 2 - 1), target.last()];
            lines.into_iter().flatten().for_each(prefetch);
        }
    }

    /// Writes the tile into the other buffer, and notes where it differs from the source.
    #[inline(always)]
    pub fn store(&self, scratch: &mut Scratch, target: &mut [u64], changed: &mut Patches) {
        match self.block.words.len() + 1 {
            ..=4 => self.store_words::<4>(scratch, target, changed),
            5..=8 => self.store_words::<8>(scratch, target, changed),
            _ => self.store_words::<PITCH>(scratch, target, changed),
        }
    }

    /// Compares `N` words of each row, halo and all, since whole vectors are quicker than just the tile's own.
    #[inline(always)]
    fn store_words<const N: usize>(&self, scratch: &mut Scratch, target: &mut [u64], changed: &mut Patches) {
        let Block { words, rows } = &self.block;
        let (width, scratch) = (words.len(), &mut scratch.rows()[..rows.len()]);
        if let last_cells @ ..64 = (self.source.width - (words.end - 1) * 64) as i64 {
            scratch.iter_mut().for_each(|row| row[width] &= bits::low(last_cells));
        }
        for (patch, top) in scratch.chunks(PATCH_ROWS).zip(rows.clone().step_by(PATCH_ROWS)) {
            let mut differences = [0; N];
            for (new, y) in patch.iter().zip(top..) {
                let old = self.source.around(words.start, y);
                for i in 0..N {
                    differences[i] |= new[i] ^ old[i];
                }
            }
            changed.add_row(words.start, top, &differences[1..=width]);
        }
        for (new, target) in scratch.iter().zip(self.rows_in(target)) {
            if width == N - 1 {
                target[..N - 1].copy_from_slice(&new[1..N]);
            } else {
                target.copy_from_slice(&new[1..=width]);
            }
        }
    }

    /// Turns the stepped tile into the cells in which it differs from the source. Each row's start at word 0.
    #[inline(always)]
    pub fn differences<'s>(&self, scratch: &'s mut Scratch) -> &'s [[u64; PITCH]] {
        let Block { words, rows } = &self.block;
        let (scratch, mut on_board) = (&mut scratch.rows()[..rows.len()], [0; PITCH]);
        for (mask, word) in on_board.iter_mut().zip(words.clone()) {
            *mask = bits::low(self.source.width as i64 - 64 * word as i64);
        }
        for (row, y) in scratch.iter_mut().zip(rows.clone()) {
            let (old, new) = (self.source.around(words.start, y), *row);
            for i in 0..PITCH - 1 {
                row[i] = (new[i + 1] ^ old[i + 1]) & on_board[i];
            }
        }
        scratch
    }

    /// Clears the tile in the other buffer. Writing only where needed leaves unused pages unallocated.
    #[inline(always)]
    pub fn store_empty(&self, target: &mut [u64]) {
        self.rows_in(target).filter(|row| !is_empty(row)).for_each(|row| row.fill(0));
    }
}

/// From the first item that is live to the last.
#[inline(always)]
fn extent<T>(items: &[T], is_live: impl Fn(&T) -> bool) -> Option<Range<usize>> {
    Some(items.iter().position(&is_live)?..items.iter().rposition(is_live)? + 1)
}

#[inline(always)]
fn is_empty(words: &[u64]) -> bool {
    words.iter().fold(0, |any, word| any | word) == 0
}

/// The 64 cells from `x` of a row that repeats every `width` cells.
fn wrapped(row: &[u64], width: usize, x: i64) -> u64 {
    // Dividing is slow, and only a narrow board needs it.
    let near = if x < 0 {
        x + width as i64
    } else if x >= width as i64 {
        x - width as i64
    } else {
        x
    };
    let start = if (0..width as i64).contains(&near) { near } else { x.rem_euclid(width as i64) };
    let (mut word, mut filled) = (bits::window(row, start), width as i64 - start);
    while filled < 64 {
        word |= row[0] << filled;
        filled += width as i64;
    }
    word
}
