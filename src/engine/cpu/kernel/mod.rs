//! Advances one tile by one pass, with the best code for the rule and the machine.

use std::{cell::RefCell, ops::Range};

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::buffer::PITCH;
use super::interleaved::{self, INTERLEAVED};
use super::interpreter::Program;
use super::lanes::Lanes;
use super::logic::{Fixed, Life, Logic, Row};
use super::tile::{LEAD, Live, SCRATCH_ROWS, Scratch, Tile};
use super::wake::Patches;
use crate::engine::sleep::PassKind;
use crate::rule::{Counts, Rule, Table};
use crate::world::Edges;

type HighLife = Fixed<0b0_0100_1000, 0b0_0000_1100>;
type DayAndNight = Fixed<0b1_1100_1000, 0b1_1101_1000>;

/// Compiles `$work` for each rule that has code of its own, and once for all other B/S rules.
macro_rules! with_logic {
    ($counts:expr, $logic:ident => $work:expr) => {
        match $counts {
            Counts::LIFE => with_logic!($logic = Life, $work),
            HighLife::COUNTS => with_logic!($logic = HighLife {}, $work),
            DayAndNight::COUNTS => with_logic!($logic = DayAndNight {}, $work),
            $logic => $work,
        }
    };
    ($logic:ident = $value:expr, $work:expr) => {{
        let $logic = $value;
        $work
    }};
}

thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(Box::new(Scratch::EMPTY)));

/// How one of a rule's tables is applied.
enum Method {
    Counts(Counts),
    Program(Program),
}

pub struct Kernel {
    pub rule: Rule,
    pub vectors: Level,
    /// One for even generations, and a second for odd ones if the rule alternates.
    methods: Vec<Method>,
}

impl Kernel {
    pub fn new(rule: Rule, vectors: Level) -> Self {
        let tables = rule.phases().into_iter().take(1 + usize::from(rule.alternates()));
        let method = |table: Table| table.counts().map_or_else(|| Method::Program(Program::new(table)), Method::Counts);
        Self { rule, vectors, methods: tables.map(method).collect() }
    }

    /// Writes the tile into `target`, its row of tiles in the other buffer, and notes where it changed.
    pub fn step(&self, tile: &Tile<'_>, pass: PassKind, target: &mut [u64], changed: &mut Patches) {
        SCRATCH.with_borrow_mut(|scratch| {
            let generations = pass.generations as usize;
            let Some(live) = dispatch!(self.vectors, _ => tile.load(scratch, generations)) else {
                return dispatch!(self.vectors, _ => tile.store_empty(target));
            };
            match self.methods[..] {
                [Method::Counts(counts)] if self.is_worth_interleaving(tile, &live, generations) => {
                    INTERLEAVED.with_borrow_mut(|rows| {
                        with_logic!(counts, logic => dispatch!(self.vectors, simd => {
                            if interleaved::suits(simd) {
                                rows.advance(simd, logic, tile, scratch, target, generations);
                            }
                        }));
                    });
                }
                _ => self.advance(tile, pass, scratch, &live),
            }
            dispatch!(self.vectors, _ => tile.store(scratch, target, changed));
        });
    }

    /// Shows `visit` the tile's rows, with a bit set for each cell that the pass would change, and stores nothing.
    /// Where no cell is live, `visit` is not called.
    pub fn preview(&self, tile: &Tile<'_>, pass: PassKind, visit: impl FnOnce(&[[u64; PITCH]])) {
        SCRATCH.with_borrow_mut(|scratch| {
            if let Some(live) = dispatch!(self.vectors, _ => tile.load(scratch, pass.generations as usize)) {
                self.advance(tile, pass, scratch, &live);
                visit(dispatch!(self.vectors, _ => tile.differences(scratch)));
            }
        });
    }

    /// Interleaving costs about two generations, and then steps every cell.
    fn is_worth_interleaving(&self, tile: &Tile<'_>, live: &Live, generations: usize) -> bool {
        let is_full =
            live.words.len() > PITCH - interleaved::LANES && 4 * live.rows.len() >= 3 * tile.scratch_rows(generations);
        is_full && generations >= 8 && dispatch!(self.vectors, simd => interleaved::suits(simd))
    }

    fn advance(&self, tile: &Tile<'_>, pass: PassKind, scratch: &mut Scratch, live: &Live) {
        let generations = pass.generations as usize;
        for done in 0..generations {
            let rows = live.rows.start.saturating_sub(2 * done + 2) & !1
                ..(live.rows.end + 2).min(tile.scratch_rows(generations - done));
            match self.methods[(usize::from(pass.odd) + done) % self.methods.len()] {
                Method::Counts(counts) => with_logic!(counts, logic => {
                    dispatch!(self.vectors, simd => sweep(simd, logic, scratch, rows, live.words.clone()));
                }),
                Method::Program(ref program) => {
                    let mut wires = program.wires();
                    dispatch!(self.vectors, _ => program.sweep(scratch, rows, &mut wires));
                }
            }
            if tile.edges == Edges::Dead {
                tile.clear_outside(scratch, generations - done - 1);
            }
        }
    }
}

/// One generation, a column of vectors at a time, so that each row's sums stay in registers for its three uses.
/// The columns go from right to left, because each needs the old last word of the one before.
#[inline(always)]
fn sweep<S: Simd>(simd: S, logic: impl Logic, scratch: &mut Scratch, rows: Range<usize>, words: Range<usize>) {
    let lanes = Lanes::<S>::LEN;
    // The limits change nothing, but let the compiler drop its bounds checks.
    for column in (words.start / lanes..words.end.min(PITCH).div_ceil(lanes)).rev() {
        let cells = &mut scratch.0[LEAD - 1 + column * lanes..][..PITCH * (SCRATCH_ROWS + 2)];
        let first = rows.start.min(SCRATCH_ROWS) / 2;
        let (mut above, mut middle) = (load(simd, cells, 2 * first), load(simd, cells, 2 * first + 1));
        for pair in first..rows.end.min(SCRATCH_ROWS).saturating_sub(1) / 2 {
            let (below, further) = (load(simd, cells, 2 * pair + 2), load(simd, cells, 2 * pair + 3));
            logic.next(simd, [above, middle, below]).store_slice(&mut cells[2 * pair * PITCH + 1..][..lanes]);
            logic.next(simd, [middle, below, further]).store_slice(&mut cells[(2 * pair + 1) * PITCH + 1..][..lanes]);
            (above, middle) = (below, further);
        }
    }
}

/// `cells` starts a word before the column.
#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[u64], row: usize) -> Row<S> {
    let before = Lanes::<S>::from_slice(simd, &cells[row * PITCH..][..Lanes::<S>::LEN]);
    let word = Lanes::<S>::from_slice(simd, &cells[row * PITCH + 1..][..Lanes::<S>::LEN]);
    Row::new(simd, [word << 2 | before >> 62, word << 1 | before >> 63, word])
}
