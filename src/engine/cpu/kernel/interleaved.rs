//! A generation of wide, busy rows with almost no shifts, for machines whose vectors are 256 bits.
//!
//! In plain rows, a quarter of the work goes on shifting cells next to their neighbours. So a row of 2,048 cells is
//! interleaved into eight vectors: cell `256 i + 8 m + k` is bit `i` of byte `m` of vector `k`. The west neighbours of
//! a vector's cells are then the vector before it. Only the two that stand before the first have to be made, from the
//! last two, and they go in the row's lead.
//!
//! The new row is written two vectors before the old one, so that nothing is overwritten while it is needed.

use fearless_simd::{Simd, prelude::*, u8x32, u64x4};

use super::lanes::{Lanes, load};
use super::logic::{Logic, sweep_column};
use super::scratch::{LEAD, ROW_WORDS, Row};
use crate::rule::circuit::program::{Columns, Program};

/// Words in a vector. Wider vectors can shift cheaply, and narrower ones are short of registers for this layout.
pub const LANES: usize = 4;

/// The word and the bit of a row that hold cell `x`.
pub fn place_of(x: usize) -> (usize, usize) {
    (LEAD + x % 8 * LANES + x / 64 % LANES, x / 8 % 8 * 8 + x / 256)
}

/// Moves the last two vectors up by a byte, into the lead. The byte that wraps round moves up by a bit.
#[inline(always)]
fn fill_leads<S: Simd>(simd: S, rows: &mut [Row]) {
    for row in rows {
        for word in [0, LANES] {
            let last = u64x4::from_slice(simd, &row[ROW_WORDS + word..][..LANES]);
            let before = (last << 1).bitcast::<u8x32<S>>().slide::<31>(last.bitcast::<u8x32<S>>());
            before.bitcast::<u64x4<S>>().store_slice(&mut row[word..][..LANES]);
        }
    }
}

#[inline(always)]
pub fn sweep<S: Simd>(simd: S, logic: impl Logic, rows: &mut [Row]) {
    // This leaves the code out for the other vector widths, which never come here.
    if Lanes::<S>::LEN != LANES {
        return;
    }
    fill_leads(simd, rows);
    for column in (0..ROW_WORDS / LANES).map(|column| column * LANES) {
        sweep_column(
            simd,
            logic,
            rows,
            column,
            #[inline(always)]
            |row| {
                let (west, cells, east) = (&row[column..], &row[column + LANES..], &row[column + 2 * LANES..]);
                [load(simd, west), load(simd, cells), load(simd, east)]
            },
        );
    }
}

#[inline(always)]
pub fn run<S: Simd>(simd: S, program: &Program, rows: &mut [Row]) {
    fill_leads(simd, rows);
    let count = rows.len() - 2;
    for column in (0..ROW_WORDS).step_by(LANES) {
        let columns = Columns { inputs: [column, column + LANES, column + 2 * LANES], output: column };
        program.sweep(rows.as_flattened_mut(), columns, count);
    }
}

/// Transposes the 8×8 bits of each set of bytes that are a vector apart. The function is its own inverse.
#[inline(always)]
pub fn interleave<S: Simd>(simd: S, rows: &mut [Row]) {
    for row in rows {
        let mut vectors = [u64x4::splat(simd, 0); 8];
        for (vector, words) in vectors.iter_mut().zip(row[LEAD..].chunks_exact(LANES)) {
            *vector = u64x4::from_slice(simd, words);
        }
        swap::<S, 4>(&mut vectors, 0x0f0f_0f0f_0f0f_0f0f);
        swap::<S, 2>(&mut vectors, 0x3333_3333_3333_3333);
        swap::<S, 1>(&mut vectors, 0x5555_5555_5555_5555);
        for (vector, words) in vectors.iter().zip(row[LEAD..].chunks_exact_mut(LANES)) {
            vector.store_slice(words);
        }
    }
}

/// In each pair of vectors that are `GAP` apart, exchanges the first's bits that are `GAP` above `mask` with the
/// second's under it.
#[inline(always)]
fn swap<S: Simd, const GAP: usize>(vectors: &mut [u64x4<S>; 8], mask: u64) {
    for pair in 0..4 {
        let low = pair / GAP * 2 * GAP + pair % GAP;
        let moved = (vectors[low] >> GAP as u32 ^ vectors[low + GAP]) & mask;
        (vectors[low], vectors[low + GAP]) = (vectors[low] ^ moved << GAP as u32, vectors[low + GAP] ^ moved);
    }
}
