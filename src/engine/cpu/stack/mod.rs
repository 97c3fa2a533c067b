//! Up to 256 boards of one size, stepped at once: a vector holds the same cell of every board, a bit for each.
//!
//! A cell's neighbours are then whole vectors, so nothing is shifted, and any kind of edge is a list of vectors to copy.
//!
//! The kernel takes rows of eight vectors, with a ghost at each end. So the boards are cut into strips eight cells wide,
//! which lie one below another, each between two rows of ghosts.

mod transposer;

use fearless_simd::{Level, dispatch};

use self::transposer::Transposer;
use super::kernel::{LEAD, Row, StateKernel, Stripe};
use crate::engine::Resources;
use crate::error::Result;
use crate::memory::{self, Lease};
use crate::progress::Progress;
use crate::rule::circuit::program::{COLUMN_WORDS as VECTOR_WORDS, STRIDE};
use crate::rule::{Family, Rule};
use crate::world::{Grid, Point, Rect};

const STRIP_CELLS: usize = 8;
/// The rows that are stepped together, which is few enough to stay in the first-level cache.
const STRIPE_ROWS: usize = 32;
/// A word of a plane that is no cell's and no ghost's. Its vector holds what lies past a dead edge.
const OUTSIDE: usize = 0;

/// Where the cells are in a plane.
#[derive(Clone, Copy)]
struct Layout {
    strips: usize,
    /// The board's height, made even.
    stepped_rows: usize,
}

impl Layout {
    fn new(area: Rect) -> Self {
        let (width, height) = (area.width as usize, area.height as usize);
        Self { strips: width.div_ceil(STRIP_CELLS), stepped_rows: height.next_multiple_of(2) }
    }

    /// The kernel reads a little past the last row.
    fn plane_rows(self) -> usize {
        self.strips * (self.stepped_rows + 2) + 2
    }

    fn top_row(self, strip: usize) -> usize {
        strip * (self.stepped_rows + 2) + 1
    }

    /// The first word of a cell or ghost, counted from its strip's first cell.
    fn word(self, strip: usize, x: i64, y: i64) -> usize {
        ((self.top_row(strip) as i64 + y) * STRIDE as i64 + LEAD as i64 + x * VECTOR_WORDS as i64) as usize
    }

    /// The first word of a cell, counted from the board's corner.
    fn cell(self, at: Point) -> usize {
        self.word(at.x as usize / STRIP_CELLS, at.x % STRIP_CELLS as i64, at.y)
    }

    /// Each ghost's vector, after the vector that it copies.
    fn ghosts(self, grid: Grid) -> Vec<[usize; 2]> {
        let (origin, height, mut ghosts) = (grid.area.origin(), grid.area.height as i64, Vec::new());
        for strip in 0..self.strips {
            let left = (strip * STRIP_CELLS) as i64;
            let width = (grid.area.width as i64 - left).min(STRIP_CELLS as i64);
            let sides = (0..height).flat_map(|y| [(-1, y), (width, y)]);
            for (x, y) in sides.chain((-1..=width).flat_map(|x| [(x, -1), (x, height)])) {
                let original = grid.cell_at(origin + Point::new(left + x, y));
                let words = [original.map_or(OUTSIDE, |at| self.cell(at - origin)), self.word(strip, x, y)];
                ghosts.push(words.map(|word| word / VECTOR_WORDS));
            }
        }
        ghosts
    }
}

pub struct Stack {
    rule: Rule,
    vectors: Level,
    kernel: StateKernel,
    layout: Layout,
    ghosts: Vec<[usize; 2]>,
    /// Two buffers of the cells that count as neighbours, and then a plane for each bit of the state less one.
    words: Vec<u64>,
    transposer: Transposer,
    _lease: Lease,
}

impl Stack {
    pub const BOARDS: usize = 64 * VECTOR_WORDS;

    /// Under a History rule, no cell may be in state 6.
    pub fn takes(rule: Rule) -> bool {
        matches!(rule.family(), Family::Binary(_) | Family::Generations { .. } | Family::History(_))
    }

    /// The vectors that a generation works out, however few of the boards are there.
    pub fn stepped_vectors(area: Rect) -> u64 {
        let layout = Layout::new(area);
        (layout.strips * STRIP_CELLS * layout.stepped_rows) as u64
    }

    pub fn bytes_for(area: Rect, rule: Rule) -> u128 {
        (Layout::new(area).plane_rows() * size_of::<Row>() * (2 + rule.family().upper_planes())) as u128
            + 64 * area.cells()
    }

    pub fn new(resources: &Resources, grid: Grid, rule: Rule) -> Result<Self> {
        let lease = resources.memory.reserve(Self::bytes_for(grid.area, rule), "a stack of boards")?;
        let (layout, vectors, Rect { width, height, .. }) = (Layout::new(grid.area), resources.vectors(), grid.area);
        let cells = (0..height as i64).flat_map(|y| (0..width as i64).map(move |x| layout.cell(Point::new(x, y))));
        Ok(Self {
            rule,
            vectors,
            kernel: StateKernel::new(rule, vectors),
            layout,
            ghosts: layout.ghosts(grid),
            // The spare row lets the planes start on a cache line.
            words: memory::zeroed((layout.plane_rows() * (2 + rule.family().upper_planes()) + 1) * STRIDE)?,
            transposer: Transposer::new(cells.collect()),
            _lease: lease,
        })
    }

    /// Fills `new` with what the boards in `old` become. Both have a byte for each cell, board after board.
    ///
    /// B0 means what it says: no generation is given or returned complemented.
    pub fn step(&mut self, old: &[u8], new: &mut [u8], generations: u128, progress: Progress<'_>) -> Result<()> {
        /// About a millisecond of work.
        const ROWS_BETWEEN_REPORTS: usize = 1 << 15;
        let Self { rule, vectors, layout, ref kernel, ref ghosts, ref mut words, ref mut transposer, .. } = *self;
        let (start, plane_rows) = (words.as_ptr().align_offset(64).min(STRIDE), layout.plane_rows());
        let rows = &mut words[start..].as_chunks_mut().0[..plane_rows * (2 + rule.family().upper_planes())];
        let (live, upper) = rows.split_at_mut(2 * plane_rows);
        dispatch!(vectors, _ => transposer.load(rule, old, &mut live[..plane_rows], upper));

        let (mut from, mut to, mut unreported) = (0, plane_rows, 0);
        for generation in 0..generations {
            let cells = live[from..].as_flattened_mut().as_chunks_mut::<VECTOR_WORDS>().0;
            cells[OUTSIDE] = [if rule.is_complemented_at(generation) { u64::MAX } else { 0 }; VECTOR_WORDS];
            dispatch!(vectors, _ => ghosts.iter().for_each(|&[original, ghost]| cells[ghost] = cells[original]));
            for strip in 0..layout.strips {
                for y in (0..layout.stepped_rows).step_by(STRIPE_ROWS) {
                    let (row, count) = (layout.top_row(strip) + y, STRIPE_ROWS.min(layout.stepped_rows - y));
                    let (upper, old, new) = (upper.get_mut(row..).unwrap_or_default(), from + row, to + row);
                    let mut stripe = Stripe { count, live, old, new, upper, plane_rows, room: None, danger: None };
                    kernel.step_cells(&mut stripe, generation % 2 == 1);
                }
            }
            (from, to, unreported) = (to, from, unreported + plane_rows);
            if unreported >= ROWS_BETWEEN_REPORTS {
                progress(generation as f64 / generations as f64)?;
                unreported = 0;
            }
        }
        let is_complemented = rule.is_complemented_at(generations);
        dispatch!(vectors, _ => transposer.store(&live[from..][..plane_rows], upper, is_complemented, new));
        Ok(())
    }
}
