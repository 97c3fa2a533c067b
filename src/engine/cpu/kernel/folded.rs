//! Four generations of a small window of cells, in four vector registers.
//!
//! A word holds 24 cells of a row, with room for four more on each side. Rows are dealt out in turn to four arrays, the
//! *folds*, so that word `g` of fold `j` is row `4g + j`, and the four words numbered `g` are a *group*. A vector from
//! each fold then holds a run of groups. Most rows find the rows above and below in the same lane of another register,
//! and only the first and last fold have to look one lane along. After four generations the spare bits and the two
//! end lanes are stale, and the rest is right. A window can start at any group, so it can be put where the activity is.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::lanes::{self, Lanes};
use super::logic::{Logic, Row};
use super::{DayAndNight, HighLife, Life, Method, with_logic};
use crate::rule::circuit::program::{COLUMN_WORDS, Columns, Program, STRIDE};
use crate::rule::{Counts, Table};

/// The rows in a group, the generations in a pass, and the spare bits on each side of a word.
pub const FOLDS: usize = 4;
pub const WORD_CELLS: usize = 32 - 2 * FOLDS;
const WORD_MASK: u32 = ((1 << WORD_CELLS) - 1) << FOLDS;

/// The cells before and after a pass. Each is a list of columns, and a column is its four folds, `stride` words apart.
pub struct Pass<'a> {
    pub old: &'a [u32],
    pub new: &'a mut [u32],
    pub stride: usize,
    /// Each window's column and first group. None is in an outer column, or at the end of a column.
    pub windows: &'a [[u32; 2]],
}

enum Gates {
    Counts(Counts),
    /// For even generations and for odd ones.
    Programs([Arc<Program>; 2]),
}

pub struct Folded {
    pub vectors: Level,
    /// The groups that one window steps.
    pub groups: usize,
    gates: Gates,
}

impl Folded {
    /// A pass applies the two tables in turn.
    pub fn new(tables: [Table; 2], vectors: Level) -> Self {
        let lanes = dispatch!(vectors, simd => lanes::count(simd));
        let gates = match Method::new(tables[0], vectors, lanes) {
            Method::Counts(counts) if tables[0] == tables[1] => Gates::Counts(counts),
            _ => Gates::Programs(tables.map(|table| Program::of(table, vectors))),
        };
        Self { vectors, groups: 2 * lanes - 2, gates }
    }

    /// Steps each window, and tells `changed` which of its groups differ from before: near their left end, anywhere,
    /// and near their right end. Bit 1 of each mask is the window's first group.
    #[inline(always)]
    pub fn step(&self, pass: Pass<'_>, changed: impl FnMut([u32; 2], [u64; 3])) {
        match &self.gates {
            Gates::Counts(counts) => with_logic!(*counts, logic => {
                dispatch!(self.vectors, simd => step_windows(simd, pass, changed, #[inline(always)] |rows, _| {
                    by_logic(simd, logic, rows)
                }));
            }),
            Gates::Programs(programs) => {
                let mut words = [0; (FOLDS + 2) * STRIDE];
                dispatch!(self.vectors, simd => step_windows(simd, pass, changed, #[inline(always)] |rows, done| {
                    by_program(simd, &programs[done % 2], &mut words, rows)
                }));
            }
        }
    }
}

#[inline(always)]
fn step_windows<S: Simd>(
    simd: S,
    Pass { old, new, stride, windows }: Pass<'_>,
    mut changed: impl FnMut([u32; 2], [u64; 3]),
    mut generation: impl FnMut([Lanes<S>; FOLDS], usize) -> [Lanes<S>; FOLDS],
) {
    let (lanes, column_words, zero) = (S::u32s::LEN, FOLDS * stride, S::u32s::splat(simd, 0));
    let inner = S::u32s::from_fn(simd, |lane| if (1..lanes - 1).contains(&lane) { WORD_MASK } else { 0 });
    for &window @ [column, group] in windows {
        // With slices of one length, the compiler checks each fold's place once for all four.
        let start = column as usize * column_words;
        let (left, rest) = old[start - column_words..].split_at(column_words);
        let (own, right, new) =
            (&rest[..column_words], &rest[column_words..][..column_words], &mut new[start..][..column_words]);
        let mut rows = [zero.bitcast(); FOLDS];
        for (fold, row) in rows.iter_mut().enumerate() {
            let at = group as usize - 1 + fold * stride;
            let (left, right) = (load(simd, left, at), load(simd, right, at));
            *row = (left >> WORD_CELLS as u32 | load(simd, own, at) | right << WORD_CELLS as u32).bitcast();
        }
        for done in 0..FOLDS {
            rows = generation(rows, done);
        }
        let mut differ = zero;
        for (fold, row) in rows.into_iter().enumerate() {
            let (at, row) = (group as usize - 1 + fold * stride, row.bitcast::<S::u32s>());
            differ |= row ^ load(simd, own, at);
            (row & inner | load(simd, new, at) & !inner).store_slice(&mut new[at..at + lanes]);
        }
        let (differ, end) = (differ & inner, (1 << FOLDS) - 1);
        let (left, right) = (differ & (end << FOLDS), differ & (end << WORD_CELLS));
        changed(window, [live_lanes::<S>(left), live_lanes::<S>(differ), live_lanes::<S>(right)]);
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, words: &[u32], at: usize) -> S::u32s {
    S::u32s::from_slice(simd, &words[at..at + S::u32s::LEN])
}

/// A bit for each word that is not 0.
#[inline(always)]
pub fn live_lanes<S: Simd>(words: S::u32s) -> u64 {
    words.simd_eq(0).to_bitmask() ^ ((1 << S::u32s::LEN) - 1)
}

/// Gives each group the word of the group above it.
#[inline(always)]
fn from_above<S: Simd>(row: Lanes<S>) -> Lanes<S> {
    row.bitcast::<S::u32s>().rotate_elements_right::<1>().bitcast()
}

#[inline(always)]
fn from_below<S: Simd>(row: Lanes<S>) -> Lanes<S> {
    row.bitcast::<S::u32s>().rotate_elements_left::<1>().bitcast()
}

/// Shifting 64 bits at a time mixes two words, but only in their spare bits.
#[inline(always)]
fn with_neighbours<S: Simd>(row: Lanes<S>) -> [Lanes<S>; 3] {
    [row << 1, row, row >> 1]
}

#[inline(always)]
fn by_logic<S: Simd>(simd: S, logic: impl Logic, [a, b, c, d]: [Lanes<S>; FOLDS]) -> [Lanes<S>; FOLDS] {
    // Moving lanes takes several cycles, so it is begun first.
    let (a, d) = (Row::new(simd, with_neighbours::<S>(a)), Row::new(simd, with_neighbours::<S>(d)));
    let (above, below) = (d.rearranged(from_above::<S>), a.rearranged(from_below::<S>));
    let (b, c) = (Row::new(simd, with_neighbours::<S>(b)), Row::new(simd, with_neighbours::<S>(c)));
    let [first, second] = logic.next_two(simd, [above, a, b, c]);
    let [third, fourth] = logic.next_two(simd, [b, c, d, below]);
    [first, second, third, fourth]
}

#[inline(always)]
fn by_program<S: Simd>(
    simd: S,
    program: &Program,
    words: &mut [u64; (FOLDS + 2) * STRIDE],
    mut rows: [Lanes<S>; FOLDS],
) -> [Lanes<S>; FOLDS] {
    /// Where the west neighbours, the cells and the east neighbours go. Each has room for the widest vector.
    const INPUTS: [usize; 3] = [0, 8, 16];
    let [a, b, c, d] = rows;
    for (index, row) in [from_above::<S>(d), a, b, c, d, from_below::<S>(a)].into_iter().enumerate() {
        for (input, cells) in INPUTS.into_iter().zip(with_neighbours::<S>(row)) {
            cells.store_slice(&mut words[index * STRIDE + input..][..Lanes::<S>::LEN]);
        }
    }
    for part in (0..Lanes::<S>::LEN).step_by(COLUMN_WORDS) {
        program.sweep(words, Columns { inputs: INPUTS.map(|input| input + part), output: part }, FOLDS);
    }
    for (index, row) in rows.iter_mut().enumerate() {
        *row = lanes::load(simd, &words[index * STRIDE..]);
    }
    rows
}
