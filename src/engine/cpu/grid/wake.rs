//! Which parts of which tiles a pass has to step.
//!
//! A tile is large, and in an old soup most hold something that moves. So the argument of
//! `engine/sleep.rs` is applied to patches a word wide and eight rows high: a patch wakes if something within a pass's
//! reach of it changed in the last pass. The patches that are awake are stepped as a few rectangles.

use std::ops::Range;

use bytemuck::Zeroable;

use super::buffer::{Block, CellBuffer, TILE_HEIGHT, TILE_WORDS};
use crate::engine::cpu::kernel::{DEPTH, MOST_ROWS};
use crate::{engine::sleep::Pass, error::Result, memory, world::Edges};

pub const PATCH_ROWS: usize = TILE_HEIGHT / u32::BITS as usize;

/// A set of a tile's patches: for each word of its rows, a bit for each patch from the top.
#[derive(Clone, Copy, Default, PartialEq, Zeroable)]
struct Patches([u32; TILE_WORDS]);

impl Patches {
    const ALL: Self = Self([u32::MAX; TILE_WORDS]);

    fn count(&self) -> u32 {
        self.0.iter().map(|column| column.count_ones()).sum()
    }

    /// Adds the patches that `block` touches, if these are the patches of `tile`.
    fn add_block(&mut self, tile: &Block, block: &Block) {
        let row = |y: usize| y.clamp(tile.rows.start, tile.rows.end) - tile.rows.start;
        let word = |x: usize| x.clamp(tile.words.start, tile.words.end) - tile.words.start;
        let rows = bits(row(block.rows.start) / PATCH_ROWS..row(block.rows.end).div_ceil(PATCH_ROWS));
        self.0[word(block.words.start)..word(block.words.end)].iter_mut().for_each(|column| *column |= rows);
    }

    /// Rectangles that cover these patches, made by cutting `tile` between rows, then words, then rows again.
    fn blocks(self, tile: Block) -> impl Iterator<Item = Block> {
        let width = tile.words.len();
        let rows_in = move |words: Range<usize>| self.0[words].iter().fold(0, |rows, column| rows | column);
        let words_in = move |rows: u32| (0..width).fold(0, |words, x| words | u32::from(self.0[x] & rows != 0) << x);
        let (left, top, bottom) = (tile.words.start, tile.rows.start, tile.rows.end);
        let parts =
            runs(rows_in(0..width)).map(bits).flat_map(move |rows| runs(words_in(rows)).map(move |x| (x, rows)));
        parts.flat_map(move |(x, rows)| {
            runs(rows_in(x.clone()) & rows).map(move |y| Block {
                words: left + x.start..left + x.end,
                rows: top + y.start * PATCH_ROWS..bottom.min(top + y.end * PATCH_ROWS),
            })
        })
    }
}

fn bits(range: Range<usize>) -> u32 {
    ((1u64 << range.end) - (1 << range.start)) as u32
}

/// The runs of set bits. Gaps of up to three are bridged, since each rectangle has to load and step a halo of its own.
fn runs(bits: u32) -> impl Iterator<Item = Range<usize>> {
    let mut left = u64::from(bits);
    std::iter::from_fn(move || {
        let first = (left != 0).then(|| left.trailing_zeros())?;
        let end = first + ((left | left >> 1 | left >> 2 | left >> 3) >> first).trailing_ones();
        left &= u64::MAX << end;
        Some(first as usize..end as usize)
    })
}

/// The cells along one axis that a change in `cells` can reach in a pass.
fn reached(cells: Range<usize>, side: usize, edges: Edges) -> impl Iterator<Item = Range<usize>> {
    let end = cells.end + DEPTH;
    let near = cells.start.saturating_sub(DEPTH)..end.min(side);
    let past_start = (side + cells.start).saturating_sub(DEPTH)..side;
    let past_end = 0..end.saturating_sub(side).min(side);
    let parts = if edges == Edges::Wrap { 3 } else { 1 };
    [near, past_start, past_end].into_iter().take(parts).filter(|part| !part.is_empty())
}

/// What a thread has changed in one part of the board: patches for each tile that the part covers.
#[derive(Default)]
pub struct Changes([Patches; MOST_ROWS / TILE_HEIGHT]);

impl Changes {
    /// Adds the patches at row `y` of the board, from word `first` on, where `marks` are not zero.
    #[inline(always)]
    pub fn add_row(&mut self, first: usize, y: usize, marks: &[u64]) {
        for (column, &mark) in self.0[y % MOST_ROWS / TILE_HEIGHT].0[first % TILE_WORDS..].iter_mut().zip(marks) {
            *column |= u32::from(mark != 0) << (y % TILE_HEIGHT / PATCH_ROWS);
        }
    }
}

/// The tiles that a part covers, each as its row of tiles and its index.
fn tiles_in(source: &CellBuffer, part: &Block) -> impl Iterator<Item = (usize, usize)> {
    let rows = part.rows.start / TILE_HEIGHT..part.rows.end.div_ceil(TILE_HEIGHT);
    rows.map(|row| (row, row * source.tile_columns() + part.words.start / TILE_WORDS))
}

/// When and where each tile last changed, row by row.
pub struct History {
    pub change_times: Vec<u64>,
    changed: Vec<Patches>,
}

impl History {
    pub fn new(tiles: usize) -> Result<Self> {
        Ok(Self { change_times: vec![0; tiles], changed: memory::zeroed(tiles)? })
    }

    pub fn record(&mut self, source: &CellBuffer, part: &Block, changes: &Changes, time: u64) {
        for (row, index) in tiles_in(source, part) {
            let (new, all) = (changes.0[row % changes.0.len()], &mut self.changed[index]);
            if new == Patches::default() {
                continue;
            }
            // Other parts of the tile may have been stepped already.
            if std::mem::replace(&mut self.change_times[index], time) != time {
                *all = Patches::default();
            }
            all.0.iter_mut().zip(new.0).for_each(|(all, new)| *all |= new);
        }
    }
}

/// What the present pass has to step. Each vector has an item for each tile, row by row.
pub struct Awake {
    /// Whether the tile has any patches to step. It spares looking at the patches of the others.
    tiles: Vec<bool>,
    patches: Vec<Patches>,
}

impl Awake {
    /// The bytes for a tile here, in [`History`], and for the flags of its parts.
    pub const BYTES_EACH: u128 = size_of::<(u64, Patches, Patches, [bool; 8])>() as u128;

    pub fn new(tiles: usize) -> Result<Self> {
        Ok(Self { tiles: vec![false; tiles], patches: memory::zeroed(tiles)? })
    }

    /// Starts a new pass.
    pub fn wake(&mut self, history: &History, source: &CellBuffer, edges: Edges, pass: Pass) {
        let columns = source.tile_columns();
        self.tiles.fill(false);
        for (index, &time) in history.change_times.iter().enumerate().filter(|&(_, &time)| time >= pass.wake_since) {
            // `changed` covers one pass. After an edit or a pass of another kind, assume that all of the tile changed.
            let is_known = pass.is_repeat && time == pass.wake_since;
            let changed = if is_known { history.changed[index] } else { Patches::ALL };
            for Block { words, rows } in changed.blocks(source.tile(index % columns, index / columns)) {
                for cells in reached(words.start * 64..source.width.min(words.end * 64), source.width, edges) {
                    for rows in reached(rows.clone(), source.height, edges) {
                        self.wake_block(source, &Block { words: cells.start / 64..cells.end.div_ceil(64), rows });
                    }
                }
            }
        }
    }

    fn wake_block(&mut self, source: &CellBuffer, block: &Block) {
        for row in block.rows.start / TILE_HEIGHT..block.rows.end.div_ceil(TILE_HEIGHT) {
            for column in block.words.start / TILE_WORDS..block.words.end.div_ceil(TILE_WORDS) {
                let index = row * source.tile_columns() + column;
                if !std::mem::replace(&mut self.tiles[index], true) {
                    self.patches[index] = Patches::default();
                }
                self.patches[index].add_block(&source.tile(column, row), block);
            }
        }
    }

    /// About how many cells are awake.
    pub fn cells(&self) -> u64 {
        let patches = self.tiles.iter().zip(&self.patches).filter(|&(&is_awake, _)| is_awake);
        patches.map(|(_, patches)| u64::from(patches.count()) * 64 * PATCH_ROWS as u64).sum()
    }

    /// For each of the buffer's parts of this `height`, whether it touches a tile that is awake.
    pub fn parts(&self, source: &CellBuffer, height: usize) -> Vec<bool> {
        let (columns, mut parts) = (source.tile_columns(), vec![false; source.part_count(height)]);
        for (index, _) in self.tiles.iter().enumerate().filter(|&(_, &is_awake)| is_awake) {
            let rows = source.rows_of(index / columns);
            (rows.start / height..rows.end.div_ceil(height))
                .for_each(|row| parts[row * columns + index % columns] = true);
        }
        parts
    }

    /// Rectangles that cover what is awake in a part. One may run on from tile to tile, which saves it a halo.
    pub fn blocks(&self, source: &CellBuffer, part: &Block) -> Vec<Block> {
        let mut blocks: Vec<Block> = Vec::new();
        for (row, index) in tiles_in(source, part).filter(|&(_, index)| self.tiles[index]) {
            let tile = Block { words: part.words.clone(), rows: source.rows_of(row) };
            for Block { words, rows } in self.patches[index].blocks(tile) {
                let rows = rows.start.max(part.rows.start)..rows.end.min(part.rows.end);
                match blocks.iter_mut().find(|above| above.words == words && above.rows.end == rows.start) {
                    _ if rows.is_empty() => {}
                    Some(above) => above.rows.end = rows.end,
                    None => blocks.push(Block { words, rows }),
                }
            }
        }
        blocks
    }
}
