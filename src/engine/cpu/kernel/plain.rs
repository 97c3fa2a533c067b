//! A generation of plain rows, in which cells are brought next to their neighbours by shifts.
//!
//! The columns of vectors go from right to left, because each needs the old last word of the one before.

use fearless_simd::{Simd, prelude::*, u64x4};

use super::lanes::{Lanes, load};
use super::logic::{Logic, sweep_column};
use super::scratch::{LEAD, ROW_WORDS, Row};
use crate::rule::circuit::program::{COLUMN_WORDS, Columns, Program};

#[inline(always)]
pub fn sweep<S: Simd, const JOINED: bool>(simd: S, logic: impl Logic, rows: &mut [Row], words: usize) {
    let lanes = Lanes::<S>::LEN;
    // The limit changes nothing, but lets the compiler drop its bounds checks.
    for column in (0..words.div_ceil(lanes)).rev().map(|column| LEAD + (column * lanes).min(ROW_WORDS - lanes)) {
        sweep_column(
            simd,
            logic,
            rows,
            column,
            #[inline(always)]
            |row| {
                let (before, word) = (load(simd, &row[column - 1..]), load(simd, &row[column..]));
                let (west, cells) = (word << 2, word << 1);
                let (west, cells) = if JOINED { (west | before >> 62, cells | before >> 63) } else { (west, cells) };
                [west, cells, word]
            },
        );
    }
}

/// A program does not shift, so each column's shifted cells are put in the rows' leads first.
#[inline(always)]
pub fn run<S: Simd>(simd: S, program: &Program, rows: &mut [Row], words: usize) {
    for column in (LEAD..LEAD + words).step_by(COLUMN_WORDS).rev() {
        for row in &mut *rows {
            let word = u64x4::from_slice(simd, &row[column..][..COLUMN_WORDS]);
            let before = u64x4::from_slice(simd, &row[column - 1..][..COLUMN_WORDS]);
            (word << 2 | before >> 62).store_slice(&mut row[..COLUMN_WORDS]);
            (word << 1 | before >> 63).store_slice(&mut row[COLUMN_WORDS..LEAD]);
        }
        let (columns, count) = (Columns { inputs: [0, COLUMN_WORDS, column], output: column }, rows.len() - 2);
        program.sweep(rows.as_flattened_mut(), columns, count);
    }
}
