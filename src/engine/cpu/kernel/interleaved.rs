//! A pass over a whole busy tile with no shifts, for machines whose vectors are 256 bits.
//!
//! In plain rows, a quarter of the work goes on shifting cells next to their neighbours. So a row of 1,024 cells is
//! interleaved into eight groups of 16 bytes: cell `128 i + 8 m + k` is bit `i` of byte `m` of group `k`. The west
//! neighbours of a group's cells are then the group before it, 16 bytes back. Only the first two groups need a shift.
//!
//! Cells drift as in `tile.rs`. A row is also written one vector before where it was read, into a gap between rows, so
//! that nothing is overwritten while it is needed.

use std::{cell::RefCell, ops::Range};

use fearless_simd::{Simd, prelude::*, u8x32, u64x4};

use super::buffer::{DEPTH, PITCH};
use super::lanes::Lanes;
use super::logic::{Logic, Row};
use super::tile::{SCRATCH_ROWS, Scratch, Tile};

/// Words in a vector.
pub const LANES: usize = 4;
const STRIDE: usize = PITCH + LANES;
/// A stripe of this many rows fits the first-level cache, and goes through every generation before the next starts.
const STRIPE_ROWS: usize = 128;
const WORDS: usize = LANES * DEPTH + STRIDE * (SCRATCH_ROWS + 4);

#[repr(align(64))]
pub struct Interleaved([u64; WORDS]);

thread_local!(pub static INTERLEAVED: RefCell<Box<Interleaved>> = RefCell::new(Box::new(Interleaved([0; WORDS]))));

/// Whether this layout pays. Wider vectors can shift cheaply, and narrower ones would hold only one group.
#[inline(always)]
pub fn suits<S: Simd>(_: S) -> bool {
    Lanes::<S>::LEN == LANES
}

impl Interleaved {
    /// Some rows as they lie after `done` generations, each with the gap after it.
    #[inline(always)]
    fn rows(&mut self, done: usize, rows: Range<usize>) -> &mut [[u64; STRIDE]] {
        &mut self.0[LANES * (DEPTH - done)..].as_chunks_mut().0[rows]
    }

    /// Advances a scratch that `tile` has loaded.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &mut self,
        simd: S,
        logic: impl Logic,
        tile: &Tile<'_>,
        scratch: &mut Scratch,
        target: &[u64],
        generations: usize,
    ) {
        let mut loaded = 0;
        for top in (0..tile.scratch_rows(generations)).step_by(STRIPE_ROWS) {
            // A row needs the two below it, so the stripes slant upwards.
            let stripe = |done: usize| {
                let end = (top + STRIPE_ROWS).saturating_sub(2 * done).min(tile.scratch_rows(generations - done - 1));
                top.saturating_sub(2 * done).min(end)..end
            };
            let needed = std::mem::replace(&mut loaded, stripe(0).end + 2)..loaded;
            for (plain, row) in scratch.rows()[needed.clone()].iter().zip(self.rows(0, needed)) {
                interleave(simd, plain, row);
            }
            for done in 0..generations {
                tile.prefetch(target, top + done * STRIPE_ROWS / DEPTH..top + (done + 1) * STRIPE_ROWS / DEPTH);
                self.sweep::<S, 0>(simd, logic, done, stripe(done));
                self.sweep::<S, 1>(simd, logic, done, stripe(done));
                self.sweep::<S, 2>(simd, logic, done, stripe(done));
                self.sweep::<S, 3>(simd, logic, done, stripe(done));
                self.clear_outside(tile, done + 1, generations - done - 1, stripe(done));
            }
            let finished = stripe(generations - 1);
            for (plain, row) in scratch.rows()[finished.clone()].iter_mut().zip(self.rows(generations, finished)) {
                interleave(simd, row, plain);
            }
        }
    }

    /// One generation of one column of vectors, two rows at a time.
    #[inline(always)]
    fn sweep<S: Simd, const COLUMN: usize>(&mut self, simd: S, logic: impl Logic, done: usize, rows: Range<usize>) {
        // Each of these rows starts with the gap before it.
        let rows = self.rows(done + 1, rows.start..rows.start + rows.len().next_multiple_of(2) + 2);
        let (mut above, mut middle) = (load(simd, &rows[0], COLUMN), load(simd, &rows[1], COLUMN));
        let pairs: &mut [[[u64; STRIDE]; 2]] = rows.as_chunks_mut().0;
        for pair in 1..pairs.len() {
            let (below, further) = (load(simd, &pairs[pair][0], COLUMN), load(simd, &pairs[pair][1], COLUMN));
            logic.next(simd, [above, middle, below]).store_slice(&mut pairs[pair - 1][0][LANES * COLUMN..][..LANES]);
            logic.next(simd, [middle, below, further]).store_slice(&mut pairs[pair - 1][1][LANES * COLUMN..][..LANES]);
            (above, middle) = (below, further);
        }
    }

    #[inline(always)]
    fn clear_outside(&mut self, tile: &Tile<'_>, done: usize, remaining: usize, rows: Range<usize>) {
        let (ys, xs) = tile.outside(remaining);
        for row in ys.filter(|row| rows.contains(row)) {
            self.rows(done, row..row + 1)[0][..PITCH].fill(0);
        }
        for x in xs {
            let (word, bit) = (x % 8 * 2 + x / 64 % 2, x / 8 % 8 * 8 + x / 128);
            self.rows(done, rows.clone()).iter_mut().for_each(|row| row[word] &= !(1 << bit));
        }
    }
}

/// `row` starts with the gap before it.
#[inline(always)]
fn load<S: Simd>(simd: S, row: &[u64; STRIDE], column: usize) -> Row<S> {
    let at = |word: usize| u64x4::from_slice(simd, &row[word..][..LANES]);
    let own = at(LANES * column + LANES);
    let (west, middle) = if column == 0 {
        // The last two groups, rotated by a byte. The byte that wraps round is shifted up by one bit.
        let last = at(PITCH);
        let before = (last << 1).bitcast::<u8x32<S>>().slide_within_blocks::<15>(last.bitcast::<u8x32<S>>());
        (before.bitcast(), before.bitcast::<u64x4<S>>().slide::<2>(own))
    } else {
        (at(LANES * column), at(LANES * column + 2))
    };
    let lanes = |words: u64x4<S>| Lanes::<S>::from_slice(simd, words.as_slice());
    Row::new(simd, [lanes(west), lanes(middle), lanes(own)])
}

/// Exchanges the bits of `low` that are `shift` above `mask` with those of `high` under it.
#[inline(always)]
fn swap<S: Simd>(low: u64x4<S>, high: u64x4<S>, shift: u32, mask: u64) -> (u64x4<S>, u64x4<S>) {
    let moved = (low >> shift ^ high) & mask;
    (low ^ moved << shift, high ^ moved)
}

/// Transposes the 8×8 bits of each set of bytes that are 16 apart. The function is its own inverse.
#[inline(always)]
fn interleave<S: Simd>(simd: S, from: &[u64], to: &mut [u64]) {
    let at = |column: usize| u64x4::from_slice(simd, &from[LANES * column..][..LANES]);
    let ((a, c), (b, d)) = (swap(at(0), at(2), 4, 0x0f0f_0f0f_0f0f_0f0f), swap(at(1), at(3), 4, 0x0f0f_0f0f_0f0f_0f0f));
    let halves = [swap(a, b, 2, 0x3333_3333_3333_3333), swap(c, d, 2, 0x3333_3333_3333_3333)];
    for ((first, second), to) in halves.into_iter().zip(to[..PITCH].chunks_exact_mut(2 * LANES)) {
        let ((one, two), (three, four)) = (first.split(), second.split());
        let (even, odd) = swap(one.combine(three), two.combine(four), 1, 0x5555_5555_5555_5555);
        let ((one, three), (two, four)) = (even.split(), odd.split());
        one.combine(two).store_slice(&mut to[..LANES]);
        three.combine(four).store_slice(&mut to[LANES..]);
    }
}
