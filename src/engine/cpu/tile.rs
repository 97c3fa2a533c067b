//! A tile's trip through the first-level cache.
//!
//! A tile is copied, with a rim of its surroundings, to a scratch block, advanced there by up to 32 generations, and
//! copied to the other buffer. The board crosses the memory bus once for all of them.
//!
//! The scratch is updated in place, and its cells drift: the new state of a cell is written one column to the right and
//! one row up. A word then needs only the word before it, and a row is overwritten only once nothing needs it. The rim
//! goes stale by two columns a generation on the left, and the block gets two rows shorter.

use std::ops::Range;

use super::plane::Plane;
use crate::world::{Edges, bits};

/// Generations in a full pass. They use up exactly one word of rim.
pub const DEPTH: usize = 32;
/// Words in a row of the scratch: two of the widest vectors.
pub const PITCH: usize = 16;
pub const WORDS: usize = PITCH - 1;
pub const WIDTH: usize = WORDS * 64;
/// Taller tiles waste less on their rim, until the scratch outgrows the cache.
pub const HEIGHT: usize = 256;
pub const CELLS: u64 = (WIDTH * HEIGHT) as u64;
pub const SCRATCH_ROWS: usize = HEIGHT + 2 * DEPTH;
/// Words before the first row, so that every word has one before it.
pub const LEAD: usize = 8;

/// The spare rows at the end let a kernel work in whole groups of rows.
#[repr(align(64))]
pub struct Scratch(pub [u64; LEAD + PITCH * (SCRATCH_ROWS + 8)]);

impl Scratch {
    pub const EMPTY: Self = Self([0; LEAD + PITCH * (SCRATCH_ROWS + 8)]);

    #[inline(always)]
    fn rows(&mut self) -> &mut [[u64; PITCH]] {
        self.0[LEAD..].as_chunks_mut().0
    }
}

/// Which edges of a tile a change lies near enough to cross in the next pass: before and after, on each axis.
#[derive(Clone, Copy)]
pub struct Spill {
    pub across: [bool; 2],
    pub down: [bool; 2],
}

impl Spill {
    pub const ALL: Self = Self { across: [true; 2], down: [true; 2] };
}

#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub source: &'a Plane,
    pub edges: Edges,
    pub column: usize,
    pub row: usize,
}

impl Tile<'_> {
    /// Words of each scratch row that are in use.
    pub fn scratch_words(self) -> usize {
        self.source.words_of(self.column).len() + 1
    }

    /// Rows of the scratch that are valid with `remaining` generations to go.
    pub fn scratch_rows(self, remaining: usize) -> usize {
        self.source.rows_of(self.row).len() + 2 * remaining
    }

    /// Fills the scratch so that the tile lands on its second word after `generations`.
    /// Returns the rows from the first that has a live cell to the last.
    #[inline(always)]
    pub fn load(self, scratch: &mut Scratch, generations: usize) -> Range<usize> {
        let (top, height) = ((self.row * HEIGHT) as i64 - generations as i64, self.source.height as i64);
        for (out, y) in scratch.rows()[..self.scratch_rows(generations)].iter_mut().zip(top..) {
            let row = match self.edges {
                _ if (0..height).contains(&y) => self.source.row(y as usize),
                Edges::Wrap => self.source.row(y.rem_euclid(height) as usize),
                Edges::Dead => {
                    *out = [0; PITCH];
                    continue;
                }
            };
            let first = self.column * WORDS;
            let inside = row[..self.source.width / 64].get(first.wrapping_sub(1)..).and_then(<[u64]>::first_chunk);
            let words: &[u64; PITCH + 1] = match inside {
                Some(words) => words,
                None => &self.words_at_edge(row),
            };
            *out = std::array::from_fn(|i| words[i] >> generations | words[i + 1] << (64 - generations));
        }
        let (rows, is_live) =
            (&scratch.rows()[..self.scratch_rows(generations)], |row: &[u64; PITCH]| differ(row, &[0; PITCH]));
        rows.iter().position(is_live).map_or(0..0, |first| first..rows.iter().rposition(is_live).unwrap_or(first) + 1)
    }

    /// The tile's words of a row and one on each side, where some of them are past an edge.
    #[inline(always)]
    fn words_at_edge(self, row: &[u64]) -> [u64; PITCH + 1] {
        let (first, width) = (self.column * WORDS, self.source.width);
        let mut words = std::array::from_fn(|i| row.get((first + i).wrapping_sub(1)).copied().unwrap_or(0));
        if self.edges == Edges::Wrap {
            if first == 0 {
                words[0] = wrapped(row, width, -64);
            }
            for index in width / 64..(width / 64 + 2).min(first + PITCH) {
                words[index + 1 - first] = wrapped(row, width, index as i64 * 64);
            }
        }
        words
    }

    /// Kills the cells just outside a board with dead edges, which shields it from those further out.
    #[inline(always)]
    pub fn clear_outside(self, scratch: &mut Scratch, remaining: usize) {
        let rows = &mut scratch.rows()[..self.scratch_rows(remaining)];
        let (left, top) =
            ((self.column * WIDTH + remaining) as i64 - 64, (self.row * HEIGHT) as i64 - remaining as i64);
        for y in [-1, self.source.height as i64] {
            if let Some(row) = usize::try_from(y - top).ok().and_then(|index| rows.get_mut(index)) {
                *row = [0; PITCH];
            }
        }
        for x in [-1, self.source.width as i64].map(|x| x - left) {
            if (0..PITCH as i64 * 64).contains(&x) {
                rows.iter_mut().for_each(|row| row[x as usize / 64] &= !(1 << (x % 64)));
            }
        }
    }

    /// Writes the tile into its row of tiles in the other buffer, and says where it differs from the source.
    #[inline(always)]
    pub fn store(self, scratch: &mut Scratch, target: &mut [u64]) -> Option<Spill> {
        let words = self.source.words_of(self.column);
        let last_cells = (self.source.width - (words.end - 1) * 64) as i64;
        let (mut changed, own_rows) = (false, self.source.rows_of(self.row));
        // A last word that is not full may be thinner than a pass is deep.
        let mut spill = Spill { across: [false, last_cells < 64], down: [false; 2] };
        let rows = scratch.rows().iter_mut().zip(target.chunks_mut(self.source.stride()));
        for ((new, target), y) in rows.zip(self.source.rows_of(self.row)) {
            if last_cells < 64 {
                new[words.len()] &= bits::low(last_cells);
            }
            let new = &new[1..=words.len()];
            let (old, near) =
                (&self.source.row(y)[words.clone()], [y < own_rows.start + DEPTH, y + DEPTH >= own_rows.end]);
            let is_wanted = !changed || near[0] && !spill.down[0] || near[1] && !spill.down[1];
            if is_wanted && differ(new, old) {
                (changed, spill.down) = (true, [spill.down[0] | near[0], spill.down[1] | near[1]]);
            }
            spill.across = [spill.across[0] || new[0] != old[0], spill.across[1] || new.last() != old.last()];
            match target[words.clone()].first_chunk_mut::<WORDS>() {
                Some(whole) => whole.copy_from_slice(new),
                None => target[words.clone()].copy_from_slice(new),
            }
        }
        changed.then_some(spill)
    }

    /// Empties the tile in the other buffer. Writing only where needed leaves unused pages unallocated.
    pub fn store_empty(self, target: &mut [u64]) {
        let words = self.source.words_of(self.column);
        let rows = target.chunks_mut(self.source.stride()).map(|row| &mut row[words.clone()]);
        rows.filter(|row| differ(row, &[0; WORDS])).for_each(|row| row.fill(0));
    }
}

#[inline(always)]
fn differ(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).fold(0, |any, (a, b)| any | a ^ b) != 0
}

/// The 64 cells from `x` of a row that repeats every `width` cells.
fn wrapped(row: &[u64], width: usize, x: i64) -> u64 {
    let start = x.rem_euclid(width as i64);
    let (mut word, mut filled) = (bits::window(row, start), width as i64 - start);
    while filled < 64 {
        word |= row[0] << filled;
        filled += width as i64;
    }
    word
}
