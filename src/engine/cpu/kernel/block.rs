//! A pass over a rectangle of cells, with a halo round it.
//!
//! The block may be far larger than the first-level cache. So it goes through in stripes: each is loaded, taken through
//! every generation, and stored, before the next starts. A row needs the two below it, so the stripes slant upwards
//! from one generation to the next. No cell is stepped twice, and only the block's own edges need a halo.

use std::ops::Range;

use fearless_simd::dispatch;

use super::scratch::{DEPTH, LEAD, ROW_WORDS, Row, SCRATCH_ROWS, Scratch};
use super::{Kernel, interleaved};
use crate::engine::sleep::PassKind;

pub const STRIPE_ROWS: usize = 64;
/// The tallest block that is made: its halo is under a hundredth of the work, and Life takes about 2 ms.
pub const MOST_ROWS: usize = 4096;

/// The rows and the columns of the scratch that lie just outside a board with dead edges. Clearing them after each
/// generation shields the board from the cells further out.
pub struct Outside {
    pub rows: [Option<usize>; 2],
    pub columns: [Option<usize>; 2],
}

/// Where a block's cells come from. Rows are counted from the block's top.
pub trait Source {
    fn words(&self) -> usize;

    fn rows(&self) -> usize;

    /// Fills `words + 1` words of each row, from row `first` on. They start `64 - generations` cells before the block,
    /// so that the block drifts onto all but the first of them.
    fn load(&self, first: i64, generations: usize, rows: &mut [Row]);

    fn outside(&self, _remaining: usize) -> Option<Outside> {
        None
    }

    /// Says that these rows will soon be loaded. They may be past the block's end.
    fn prefetch(&self, _rows: Range<usize>) {}
}

/// Where they go, a stripe at a time from the top.
pub trait Sink {
    /// The block's words start at `LEAD + 1`.
    fn store(&mut self, first: usize, rows: &mut [Row]);

    /// Stands for `store` where no cell was live before the pass or is after it.
    fn store_empty(&mut self, _rows: Range<usize>) {}

    /// Says that these rows will soon be stored. They may be past the block's end.
    fn prefetch(&self, _rows: Range<usize>) {}
}

/// How tall to make blocks, where they have so many `rows` in all. A tall block has less halo for its size, but each thread needs a
/// few, so that all finish at about the same time. It is a power of two, from one stripe to `MOST_ROWS`.
pub fn rows_in_a_job(rows: u64, threads: usize) -> usize {
    let share = (rows / threads as u64).max(1);
    // A block of two stripes is a fifth halo, so below that it is better that a thread has only one.
    let height = if threads == 1 { MOST_ROWS as u64 } else { (share / 4).max(share.min(2 * STRIPE_ROWS as u64)) };
    (1 << height.min(MOST_ROWS as u64).ilog2()).max(STRIPE_ROWS)
}

impl Kernel {
    pub fn step_block(&self, source: &impl Source, pass: PassKind, sink: &mut impl Sink) {
        Scratch::with(|scratch| {
            let is_interleaved = self.is_worth_interleaving(source, pass.generations as usize, scratch);
            let mut run = Run { kernel: self, source, pass, scratch, is_interleaved, top: 0, live: 0..0 };
            (0..source.rows() + STRIPE_ROWS).step_by(STRIPE_ROWS).for_each(|end| run.stripe(end, sink));
        });
    }

    /// Roughly the instructions that a generation of a row of a busy block takes.
    pub fn row_cost(&self, words: usize) -> usize {
        /// Life's 17 gates, and six instructions that shift.
        const PLAIN_VECTOR: usize = 23;
        /// Eight vectors of 17 gates, the lead, and a generation's share of interleaving.
        const INTERLEAVED_ROW: usize = 150;
        let plain = PLAIN_VECTOR * (words + 1).next_multiple_of(self.lanes) / interleaved::LANES;
        if self.lanes == interleaved::LANES { plain.min(INTERLEAVED_ROW) } else { plain }
    }

    /// Interleaving costs about a generation, and then every word of every row is stepped, live or not.
    fn is_worth_interleaving(&self, source: &impl Source, generations: usize, scratch: &mut Scratch) -> bool {
        let is_live = |quarter: &usize| {
            let row = &mut scratch.rows(0)[..1];
            source.load((source.rows() * quarter / 4) as i64, generations, row);
            !is_empty(&row[0], source.words())
        };
        let is_wide = self.lanes == interleaved::LANES && source.words() >= ROW_WORDS - 2 * interleaved::LANES;
        is_wide && generations >= 8 && (1..4).filter(is_live).count() >= 2
    }
}

struct Run<'a, S> {
    kernel: &'a Kernel,
    source: &'a S,
    pass: PassKind,
    scratch: &'a mut Scratch,
    is_interleaved: bool,
    /// Rows are counted from the top of the halo. This is the one that is now first in the scratch.
    top: usize,
    /// From the first row that was loaded with a live cell to the last. With the drift, cells spread only upwards.
    live: Range<usize>,
}

impl<S: Source> Run<'_, S> {
    /// The stripe that finishes the block's rows up to `end`.
    fn stripe(&mut self, end: usize, sink: &mut impl Sink) {
        let (generations, height, vectors) = (self.pass.generations as usize, self.source.rows(), self.kernel.vectors);
        let rows_with =
            |remaining: usize| (end + 2 * remaining).saturating_sub(STRIPE_ROWS)..end.min(height) + 2 * remaining;
        if rows_with(DEPTH).end > self.top + SCRATCH_ROWS {
            self.scratch.slide(rows_with(0).start - self.top);
            self.top = rows_with(0).start;
        }
        self.load(rows_with(generations));
        for (done, remaining) in (0..generations).zip((0..generations).rev()) {
            let ahead = end + done * STRIPE_ROWS / DEPTH..end + (done + 1) * STRIPE_ROWS / DEPTH;
            self.source.prefetch(ahead.start + generations..ahead.end + generations);
            sink.prefetch(ahead.start.saturating_sub(STRIPE_ROWS)..ahead.end.saturating_sub(STRIPE_ROWS));
            self.step(done, remaining, self.reached(rows_with(remaining), done + 1));
        }
        let finished = rows_with(0);
        if self.reached(finished.clone(), generations).is_empty() {
            return sink.store_empty(finished);
        }
        let is_interleaved = self.is_interleaved;
        let rows = self.rows(generations, finished.clone());
        if is_interleaved {
            dispatch!(vectors, simd => interleaved::interleave(simd, rows));
        }
        sink.store(finished.start, rows);
    }

    /// Some rows as they lie after `done` generations.
    fn rows(&mut self, done: usize, range: Range<usize>) -> &mut [Row] {
        &mut self.scratch.rows(if self.is_interleaved { done } else { 0 })[range.start - self.top..range.end - self.top]
    }

    fn load(&mut self, range: Range<usize>) {
        let generations = self.pass.generations as usize;
        let rows = &mut self.scratch.rows(0)[range.start - self.top..range.end - self.top];
        self.source.load(range.start as i64 - generations as i64, generations, rows);
        let is_live = |row: &Row| !is_empty(row, self.source.words());
        if self.is_interleaved {
            self.live.end = range.end;
            dispatch!(self.kernel.vectors, simd => interleaved::interleave(simd, rows));
        } else if let Some(last) = rows.iter().rposition(is_live) {
            if self.live.is_empty() {
                self.live.start = range.start + rows.iter().position(is_live).unwrap_or(last);
            }
            self.live.end = range.start + last + 1;
        }
    }

    /// The part of `rows` that may have live cells after `generations`. Like `rows`, it starts at an even row.
    fn reached(&self, rows: Range<usize>, generations: usize) -> Range<usize> {
        rows.start.max(self.live.start.saturating_sub(2 * generations) & !1)..rows.end.min(self.live.end)
    }

    /// Makes `range` of the generation that has `remaining` more after it.
    fn step(&mut self, done: usize, remaining: usize, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let Self { kernel, source, pass, is_interleaved, .. } = *self;
        let rows = self.rows(done, range.start..range.end.next_multiple_of(2) + 2);
        if is_interleaved {
            kernel.sweep_interleaved(kernel.method(pass, done), rows);
        } else {
            kernel.sweep_plain::<true>(kernel.method(pass, done), rows, source.words() + 1);
        }
        let Some(outside) = source.outside(remaining) else { return };
        let rows = self.rows(done + 1, range.clone());
        for y in outside.rows.into_iter().flatten().filter(|y| range.contains(y)) {
            rows[y - range.start][LEAD..].fill(0);
        }
        for x in outside.columns.into_iter().flatten() {
            let (word, bit) = if is_interleaved { interleaved::place_of(x) } else { (LEAD + x / 64, x % 64) };
            rows.iter_mut().for_each(|row| row[word] &= !(1 << bit));
        }
    }
}

fn is_empty(row: &Row, words: usize) -> bool {
    row[LEAD..][..=words].iter().fold(0, |any, word| any | word) == 0
}
