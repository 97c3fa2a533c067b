//! The memory in which a thread steps cells.
//!
//! It is updated in place, and its cells drift: the new state of a cell is written one column to the right and one row
//! up. A word then needs only the word before it, and a row is overwritten only once nothing needs it. The halo round
//! the cells goes stale by two columns a generation on the left, and the rows that are right get fewer by two.

use std::cell::RefCell;

use bytemuck::Zeroable;

use crate::rule::circuit::program::STRIDE;

/// Generations in a full pass. They use up exactly one word of halo.
pub const DEPTH: usize = 32;
/// The spare words at the start of each row.
pub const LEAD: usize = 8;
/// The words of cells after them, halo and all.
pub const ROW_WORDS: usize = STRIDE - LEAD;
/// The widest block that can be stepped, without its halo.
pub const MOST_WORDS: usize = ROW_WORDS - 1;
/// Few enough to stay in the second-level cache while a board streams through it.
pub const SCRATCH_ROWS: usize = 256;

pub type Row = [u64; STRIDE];

#[derive(Zeroable)]
#[repr(align(64))]
pub struct Scratch([u64; LEAD * DEPTH + STRIDE * (SCRATCH_ROWS + 2)]);

impl Scratch {
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(bytemuck::zeroed_box()));
        SCRATCH.with_borrow_mut(|scratch| work(scratch))
    }

    /// The rows, once each has `moved` so many times into its lead. Only interleaved rows move.
    #[inline(always)]
    pub fn rows(&mut self, moved: usize) -> &mut [Row] {
        self.0[LEAD * (DEPTH - moved)..].as_chunks_mut().0
    }

    /// Moves the rows that a pass has not finished with, which start at row `first`, to the top.
    pub fn slide(&mut self, first: usize) {
        self.0.copy_within(first * STRIDE..(first + 2 * DEPTH) * STRIDE + LEAD * DEPTH, 0);
    }
}
