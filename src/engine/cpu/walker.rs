//! Steps boards at a byte a cell, by walking a rule's tree with a vector of cells at a time.
//!
//! A level of a small tree is a table of up to 256 bytes, and one shuffle instruction looks a whole vector up in 16 of
//! them. The boards lie end to end, each within a ring of ghosts, so that a cell's neighbours are at fixed distances and
//! a generation is one long loop for each level.
//!
//! That is several times the work of stepping bits. But there is nothing to pack or to set up, so it is the quickest way
//! to take a small board through a few generations, and it suits rules that are not circuits.

use std::{cell::RefCell, sync::Arc};

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};

use crate::error::Result;
use crate::memory;
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Grid, Point, Rect};

/// The cells that go through all the levels together. It is a whole number of vectors, and stays in the cache.
const RUN: usize = 2048;
/// The bytes in the widest vector.
const WIDEST: usize = 64;

/// One level of a tree. The node so far plus the state of one neighbour is the index of the next node.
struct Table {
    neighbour: (i64, i64),
    entries: Vec<[u8; 16]>,
}

/// A rule's tree, in which each level has at most 256 entries.
#[derive(Clone)]
pub struct SmallTree(Arc<[Table]>);

impl SmallTree {
    /// The last one is kept.
    pub fn of(rule: Rule) -> Option<Self> {
        thread_local!(static LAST: RefCell<Option<(Rule, Option<SmallTree>)>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|last| last.0 != rule);
            last.get_or_insert_with(|| (rule, Self::new(rule))).1.clone()
        })
    }

    fn new(rule: Rule) -> Option<Self> {
        // With more states there is no room for the nodes, and the tree may be slow to make.
        let tree = (rule.states() <= 32).then(|| rule.family().tree())??;
        let (mut nodes, mut tables) = (vec![tree.root], Vec::new());
        for (level, &neighbour) in tree.cells.iter().enumerate() {
            let mut links: Vec<u32> =
                nodes.drain(..).flat_map(|node| &tree.entries[node as usize..][..tree.states]).copied().collect();
            // The last level's entries are states. The others' nodes are numbered afresh.
            for link in links.iter_mut().filter(|_| level + 1 < tree.cells.len()) {
                let number = nodes.iter().position(|node| node == link).unwrap_or(nodes.len());
                nodes.extend((number == nodes.len()).then_some(*link));
                *link = (number * tree.states) as u32;
            }
            if nodes.len() * tree.states > 256 {
                return None;
            }
            let block = |links: &[u32]| std::array::from_fn(|index| links.get(index).map_or(0, |&link| link as u8));
            tables.push(Table { neighbour, entries: links.chunks(16).map(block).collect() });
        }
        Some(Self(tables.into()))
    }

    /// What a vector of cells takes in a generation.
    pub fn shuffles(&self) -> usize {
        self.0.iter().map(|table| table.entries.len()).sum()
    }

    /// Writes the next state of each cell in `new`. `old` starts at the first one's north-west neighbour.
    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, old: &[u8], new: &mut [u8], pitch: usize) {
        let lanes = S::u8s::LEN;
        for (run, nodes) in new.chunks_mut(RUN).enumerate() {
            nodes.fill(0);
            for Table { neighbour: (x, y), entries } in self.0.iter() {
                let cells = &old[run * RUN + (y + 1) as usize * pitch + (x + 1) as usize..];
                let vectors = nodes.chunks_exact_mut(lanes).zip(cells.chunks_exact(lanes));
                let block = |entries: &[u8; 16]| S::u8s::block_splat(u8x16::from_slice(simd, entries));
                if let [only] = &entries[..] {
                    let only = block(only);
                    for (nodes, cells) in vectors {
                        let index = S::u8s::from_slice(simd, nodes) + S::u8s::from_slice(simd, cells);
                        only.swizzle_dyn_within_blocks(index).store_slice(nodes);
                    }
                    continue;
                }
                for (nodes, cells) in vectors {
                    let mut next = S::u8s::from_slice(simd, nodes) + S::u8s::from_slice(simd, cells);
                    let (low, mut high) = (next & 15, next & 0xf0);
                    for entries in entries {
                        next = high.simd_eq(0).select(block(entries).swizzle_dyn_within_blocks(low), next);
                        high -= 16;
                    }
                    next.store_slice(nodes);
                }
            }
        }
    }
}

pub struct Walker {
    tree: SmallTree,
    vectors: Level,
    width: usize,
    height: usize,
    /// For the ghosts of the first board: the place of each that copies a cell, after that cell's.
    ghosts: Vec<[u32; 2]>,
    /// The places of the others, which are past a dead edge.
    dead_ghosts: Vec<u32>,
    buffers: [Vec<u8>; 2],
}

impl Walker {
    pub fn bytes_for(area: Rect) -> u128 {
        let ghosts = area.grown(1).cells() - area.cells();
        2 * Self::boards_at_once(area) as u128 * area.grown(1).cells() + ghosts * size_of::<[u32; 2]>() as u128
    }

    /// How many boards to step at a time: as many as stay in the first-level cache.
    pub fn boards_at_once(area: Rect) -> usize {
        ((1 << 13) / area.grown(1).cells()).max(1) as usize
    }

    /// A board with its ghosts must have fewer than 2^32 cells.
    pub fn new(tree: SmallTree, grid: Grid, vectors: Level) -> Result<Self> {
        let (origin, width, height) = (grid.area.origin(), grid.area.width as i64, grid.area.height as i64);
        let place = |at: Point| ((at.y + 1) * (width + 2) + at.x + 1) as u32;
        let sides = (0..height).flat_map(|y| [Point::new(-1, y), Point::new(width, y)]);
        let (mut ghosts, mut dead_ghosts) = (Vec::new(), Vec::new());
        for ghost in sides.chain((-1..=width).flat_map(|x| [Point::new(x, -1), Point::new(x, height)])) {
            match grid.cell_at(origin + ghost) {
                Some(original) => ghosts.push([place(original - origin), place(ghost)]),
                None => dead_ghosts.push(place(ghost)),
            }
        }
        let length = Self::boards_at_once(grid.area) * grid.area.grown(1).cells() as usize + WIDEST;
        let buffers = [memory::zeroed(length)?, memory::zeroed(length)?];
        let (width, height) = (width as usize, height as usize);
        Ok(Self { tree, vectors, width, height, ghosts, dead_ghosts, buffers })
    }

    /// Fills `new` with what the boards in `old` become. Both have a byte for each cell, board after board.
    ///
    /// B0 means what it says: no generation is given or returned complemented.
    pub fn step(&mut self, old: &[u8], new: &mut [u8], generations: u128, progress: Progress<'_>) -> Result<()> {
        let (width, pitch, cells) = (self.width, self.width + 2, self.width * self.height);
        let (each, most) = (pitch * (self.height + 2), self.buffers[0].len() - WIDEST);
        for (old, new) in old.chunks(most / each * cells).zip(new.chunks_mut(most / each * cells)) {
            let length = old.len() / cells * each;
            for (board, cells) in self.buffers[0].chunks_mut(each).zip(old.chunks(cells)) {
                let rows = board[pitch + 1..].chunks_mut(pitch).zip(cells.chunks(width));
                rows.for_each(|(row, cells)| row[..width].copy_from_slice(cells));
            }
            for generation in 0..generations {
                let [from, to] = &mut self.buffers;
                for board in from[..length].chunks_mut(each) {
                    self.ghosts.iter().for_each(|&[cell, ghost]| board[ghost as usize] = board[cell as usize]);
                    self.dead_ghosts.iter().for_each(|&ghost| board[ghost as usize] = 0);
                }
                // The ghosts between the rows are stepped too, which does no harm.
                let stepped = &mut to[pitch + 1..][..(length - 2 * (pitch + 1)).next_multiple_of(WIDEST)];
                dispatch!(self.vectors, simd => self.tree.step(simd, from, stepped, pitch));
                self.buffers.swap(0, 1);
                if generation % 32 == 31 || length > 1 << 20 {
                    progress(generation as f64 / generations as f64)?;
                }
            }
            for (board, cells) in self.buffers[0].chunks(each).zip(new.chunks_mut(cells)) {
                let rows = board[pitch + 1..].chunks(pitch).zip(cells.chunks_mut(width));
                rows.for_each(|(row, cells)| cells.copy_from_slice(&row[..width]));
            }
        }
        Ok(())
    }
}
