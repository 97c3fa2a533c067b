//! A short pass over many small pieces of a board at once.
//!
//! A strip is one word wide, halo included, and as tall as it needs to be. Each lane of a column of vectors is filled
//! with strips end to end, and then the column is stepped as a whole. So vectors are full however scattered the cells
//! are, and the loops are long however small the pieces are.

use std::ops::Range;

use super::Kernel;
use super::scratch::{LEAD, Row, SCRATCH_ROWS, Scratch};
use crate::engine::sleep::PassKind;
use crate::rule::circuit::program::COLUMN_WORDS;

/// Generations in a full pass, and the cells across a strip that are still right after it.
pub const STRIP_DEPTH: usize = 8;
pub const STRIP_WIDTH: usize = 64 - 2 * STRIP_DEPTH;

/// A column of this many rows stays in the first-level cache.
const COLUMN_ROWS: i32 = SCRATCH_ROWS as i32;

/// Rows are counted from any point that the caller likes.
pub struct Strip<T> {
    /// The rows whose future is wanted: at most 64.
    pub wanted: Range<i32>,
    /// Rows within a pass's reach of those, outside which every cell in reach is dead.
    pub live: Range<i32>,
    /// What the sink needs to know of the strip.
    pub label: T,
}

pub trait StripSink<T> {
    /// `rows` are the wanted rows after the pass, without their halo.
    fn store(&mut self, strip: &Strip<T>, rows: impl Iterator<Item = u64>);
}

/// Where the last strip in a lane ends, in rows of the column.
#[derive(Clone, Copy, Default)]
struct Lane {
    /// The end of its live rows.
    live_end: i32,
    /// The end of the rows that its wanted rows depend on.
    reach_end: i32,
}

pub struct Strips<'a, T, S> {
    kernel: &'a Kernel,
    pass: PassKind,
    rows: &'a mut [Row],
    pub sink: S,
    lanes: Vec<Lane>,
    /// The rows in use. They are dead except where a strip has been loaded.
    height: usize,
    /// Each strip, with its lane and the row of the column that is its row 0.
    placed: Vec<(Strip<T>, usize, i32)>,
}

impl Kernel {
    /// Steps the strips that `fill` adds.
    #[inline(always)]
    pub fn step_strips<T, S: StripSink<T>>(&self, pass: PassKind, sink: S, fill: impl FnOnce(&mut Strips<'_, T, S>)) {
        Scratch::with(|scratch| {
            let (lanes, placed) = (vec![Lane::default(); self.lanes.max(COLUMN_WORDS)], Vec::with_capacity(64));
            let mut strips = Strips { kernel: self, pass, rows: scratch.rows(0), sink, lanes, height: 0, placed };
            fearless_simd::dispatch!(self.vectors, _ => {
                fill(&mut strips);
            });
            strips.flush();
        });
    }
}

impl<T, S: StripSink<T>> Strips<'_, T, S> {
    /// `row` gives each live row: 64 cells that start a pass's reach before the strip.
    #[inline(always)]
    pub fn add(&mut self, strip: Strip<T>, row: impl Fn(i32) -> u64) {
        let (reach, Strip { wanted, live, .. }) = (self.pass.generations as i32, &strip);
        let shortest = self.lanes.iter().copied().enumerate().min_by_key(|(_, lane)| lane.reach_end);
        let (mut lane, last) = shortest.expect("a vector has lanes");
        // Strips may share dead rows, so long as neither's live rows come within reach of the other's wanted ones.
        let offset_after = |last: Lane| (last.reach_end - live.start).max(last.live_end + reach - wanted.start);
        let mut offset = offset_after(last);
        if offset + wanted.end + reach > COLUMN_ROWS {
            self.flush();
            (lane, offset) = (0, offset_after(Lane::default()));
        }
        let ends = Lane { live_end: offset + live.end, reach_end: offset + wanted.end + reach };
        let height = self.height.max(ends.reach_end as usize);
        self.rows[self.height..height].iter_mut().for_each(|row| row[LEAD..2 * LEAD].fill(0));
        for (out, y) in self.rows[(offset + live.start) as usize..].iter_mut().zip(live.clone()) {
            out[LEAD + lane % LEAD] = row(y);
        }
        (self.lanes[lane], self.height) = (ends, height);
        self.placed.push((strip, lane, offset));
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (kernel, generations) = (self.kernel, self.pass.generations as usize);
        for done in (0..generations).filter(|_| self.height > 0) {
            let rows = &mut self.rows[..self.height.next_multiple_of(2) - 2 * done];
            kernel.sweep_plain::<false>(kernel.method(self.pass, done), rows, self.lanes.len().min(self.placed.len()));
        }
        fearless_simd::dispatch!(kernel.vectors, _ => {
            for (strip, lane, offset) in &self.placed {
                let rows = &self.rows[(offset + strip.wanted.start) as usize - generations..][..strip.wanted.len()];
                self.sink.store(strip, rows.iter().map(|row| row[LEAD + lane % LEAD] >> (2 * generations)));
            }
        });
        self.placed.clear();
        self.lanes.fill(Lane::default());
        self.height = 0;
    }
}
