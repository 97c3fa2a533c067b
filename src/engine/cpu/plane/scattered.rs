//! Steps the awake parts of tiles as strips, which suits scattered activity.

use std::ops::Range;

use super::marks::{Marks, mask, span};
use super::tiles::{Index, MISSING, TileCells};
use crate::engine::cpu::kernel::{Kernel, STRIP_DEPTH, STRIP_WIDTH, Strip, StripSink};
use crate::engine::sleep::PassKind;
use crate::world::bits;

/// A tile to step.
#[derive(Clone, Copy)]
pub struct Due {
    pub around: [Index; 9],
    pub awake: Marks,
    /// Before the step, the rows in which the other buffer differs from the tile. After it, what the step changed.
    pub changed: Marks,
}

impl Due {
    pub fn index(&self) -> Index {
        self.around[4]
    }
}

/// Roughly the instructions that each generation takes for the strips round a change, in the units of
/// [`Kernel::row_cost`].
pub fn cost(changed: Marks) -> usize {
    /// A quarter of a vector's 19, and its share of copying the strip in and out.
    const ROW_COST: usize = 7;
    let reach = |bits: u64| span(bits).len() + 2 * STRIP_DEPTH;
    let strips = if reach(changed.columns) > STRIP_WIDTH { 2 } else { 1 };
    strips * ROW_COST * (reach(changed.rows).min(64) + 2 * STRIP_DEPTH)
}

struct Label {
    /// Which of the job's tiles the strip is in.
    tile: usize,
    columns: u64,
    /// The columns of a strip of the same tile that came before this one.
    earlier: u64,
}

struct Targets<'a, 'b> {
    cells: &'a [TileCells],
    due: &'a mut [Due],
    targets: &'a mut [&'b mut TileCells],
}

impl StripSink<Label> for Targets<'_, '_> {
    #[inline(always)]
    fn store(&mut self, Strip { wanted, label, .. }: &Strip<Label>, rows: impl Iterator<Item = u64>) {
        let (due, target) = (&mut self.due[label.tile], &mut *self.targets[label.tile]);
        let (range, shift) = (wanted.start as usize..wanted.end as usize, label.columns.trailing_zeros());
        let old_rows = &self.cells[due.index() as usize].rows[range.clone()];
        let (mut changed, mut live_rows) = (Marks::default(), 0);
        for (((new, &old), out), y) in rows.zip(old_rows).zip(&mut target.rows[range]).zip(wanted.start..) {
            let difference = (new << shift ^ old) & label.columns;
            *out = old ^ difference ^ (*out ^ old) & label.earlier;
            changed |= Marks { rows: u64::from(difference != 0) << y, columns: difference };
            live_rows |= u64::from(*out != 0) << y;
        }
        target.live_rows = target.live_rows & !mask(wanted.clone()) | live_rows;
        due.changed |= changed;
    }
}

/// Writes each tile that is `due` to its place in `targets`.
pub fn step(kernel: &Kernel, pass: PassKind, cells: &[TileCells], due: &mut [Due], targets: &mut [&mut TileCells]) {
    let (reach, count) = (pass.generations as i32, due.len());
    kernel.step_strips(
        pass,
        Targets { cells, due, targets },
        #[inline(always)]
        |strips| {
            for tile in 0..count {
                let Due { around, awake, changed } = strips.sink.due[tile];
                let (own, mut stale_rows) = (&cells[around[4] as usize], changed.rows);
                strips.sink.due[tile].changed = Marks::default();
                strips.sink.targets[tile].live_rows = own.live_rows;
                let (mut columns, mut earlier) = (span(awake.columns), 0);
                let width = if columns.len() > STRIP_WIDTH { columns.len().div_ceil(2) } else { columns.len() } as i32;
                while !columns.is_empty() {
                    let part = columns.start..columns.end.min(columns.start + width);
                    let window = Window::new(cells, &around, part.start - reach..part.end + reach);
                    let rows = window.rows(span(awake.rows), reach);
                    // The rows that no strip is about to write are brought up to date by copying.
                    let copied =
                        std::mem::take(&mut stale_rows) & !rows.as_ref().map_or(0, |rows| mask(rows.0.clone()));
                    bits::ones(copied).for_each(|y| strips.sink.targets[tile].rows[y as usize] = own.rows[y as usize]);
                    if let Some((wanted, live)) = rows {
                        let label = Label { tile, columns: mask(part.clone()), earlier };
                        strips.add(Strip { wanted, live, label }, |y| window.row(y));
                    }
                    (columns.start, earlier) = (part.end, mask(part));
                }
            }
        },
    );
}

/// Up to 64 columns of a tile and of its neighbours. Rows are counted from the tile's top.
struct Window<'a> {
    /// The tiles that hold the columns, as (left, right), from the row of tiles above to the row below.
    tiles: [(&'a TileCells, &'a TileCells); 3],
    shift: u32,
}

impl<'a> Window<'a> {
    #[inline(always)]
    fn new(cells: &'a [TileCells], around: &[Index; 9], columns: Range<i32>) -> Self {
        let (left, last) = (usize::from(columns.start >= 0), ((columns.end + 63) >> 6) as usize);
        let pair = |row: usize| {
            let right = if last > left { around[3 * row + left + 1] } else { MISSING };
            (&cells[around[3 * row + left] as usize], &cells[right as usize])
        };
        Self { tiles: [pair(0), pair(1), pair(2)], shift: columns.start as u32 % 64 }
    }

    /// The rows of `awake` that live cells can reach, and the rows that those cells are in.
    #[inline(always)]
    fn rows(&self, awake: Range<i32>, reach: i32) -> Option<(Range<i32>, Range<i32>)> {
        let live_in = |row: usize| self.tiles[row].0.live_rows | self.tiles[row].1.live_rows;
        // Bit 32 is the tile's first row.
        let all = u128::from(live_in(0) >> 32) | u128::from(live_in(1)) << 32 | u128::from(live_in(2)) << 96;
        let near = all & u128::MAX << (32 + awake.start - reach) & u128::MAX >> (96 - awake.end - reach);
        let live = near.trailing_zeros() as i32 - 32..96 - near.leading_zeros() as i32;
        (near != 0).then(|| (awake.start.max(live.start - reach)..awake.end.min(live.end + reach), live))
    }

    #[inline(always)]
    fn row(&self, y: i32) -> u64 {
        let ((left, right), y) = (self.tiles[((y + 64) >> 6) as usize], y as usize % 64);
        left.rows[y] >> self.shift | right.rows[y] << 1 << (63 - self.shift)
    }
}
