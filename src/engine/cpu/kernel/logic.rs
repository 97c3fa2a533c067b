//! B/S rules on vectors of cells. The circuits are those of `rule::circuit`, written out so that they are compiled.

use fearless_simd::{Simd, prelude::*};

use super::lanes::{Lanes, full_adder, has_ternary, select, ternary};
use crate::rule::Counts;

/// A vector of cells, with the sum of their west and east neighbours, and of all three. A sum is (ones, twos).
#[derive(Clone, Copy)]
pub struct Row<S: Simd> {
    cells: Lanes<S>,
    sides: (Lanes<S>, Lanes<S>),
    sum: (Lanes<S>, Lanes<S>),
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    pub fn new(simd: S, [west, cells, east]: [Lanes<S>; 3]) -> Self {
        Self { cells, sides: (west ^ east, west & east), sum: full_adder(simd, west, east, cells) }
    }
}

/// The live cells among all nine, as bits worth 1, 2, 2 and 4.
#[inline(always)]
fn sum_rows<S: Simd>(simd: S, [above, middle, below]: [Row<S>; 3]) -> [Lanes<S>; 4] {
    let (one, two) = full_adder(simd, above.sum.0, middle.sum.0, below.sum.0);
    let (another_two, four) = full_adder(simd, above.sum.1, middle.sum.1, below.sum.1);
    [one, two, another_two, four]
}

pub trait Logic: Copy {
    /// The middle row's next state.
    fn next<S: Simd>(self, simd: S, rows: [Row<S>; 3]) -> Lanes<S>;
}

#[derive(Clone, Copy)]
pub struct Life;

impl Logic for Life {
    #[inline(always)]
    fn next<S: Simd>(self, simd: S, rows: [Row<S>; 3]) -> Lanes<S> {
        let [above, Row { cells, sides, .. }, below] = rows;
        if has_ternary::<S>() {
            let [one, two, another_two, four] = sum_rows(simd, rows);
            let first = ternary::<S, 0xca>(simd, [one, four, cells], select::<S>(one, four, cells));
            let second = ternary::<S, 0xbc>(simd, [two, another_two, four], (two ^ another_two) | (two & four));
            return ternary::<S, 0x42>(simd, [second, one, first], (one ^ first) & (second ^ first));
        }
        let (odd, carry) = full_adder(simd, above.sum.0, below.sum.0, sides.0);
        let parity = above.sum.1 ^ below.sum.1 ^ sides.1 ^ carry;
        parity & ((above.sum.1 | below.sum.1) ^ (sides.1 | carry)) & (odd | cells)
    }
}

/// A rule known when the program is built, so that the compiler folds its masks away.
#[derive(Clone, Copy)]
pub struct Fixed<const BIRTH: u16, const SURVIVAL: u16>;

impl<const BIRTH: u16, const SURVIVAL: u16> Fixed<BIRTH, SURVIVAL> {
    pub const COUNTS: Counts = Counts { birth: BIRTH, survival: SURVIVAL };
}

impl<const BIRTH: u16, const SURVIVAL: u16> Logic for Fixed<BIRTH, SURVIVAL> {
    #[inline(always)]
    fn next<S: Simd>(self, simd: S, rows: [Row<S>; 3]) -> Lanes<S> {
        Self::COUNTS.next(simd, rows)
    }
}

/// Any B/S rule: the count picks among ten outcomes.
impl Logic for Counts {
    #[inline(always)]
    fn next<S: Simd>(self, simd: S, rows: [Row<S>; 3]) -> Lanes<S> {
        let [ones, two, another_two, four] = sum_rows(simd, rows);
        let (twos, another_four) = (two ^ another_two, two & another_two);
        let cells = rows[1].cells;
        let low = [self.pair(simd, 0, ones, cells), self.pair(simd, 2, ones, cells)];
        let high = [self.pair(simd, 4, ones, cells), self.pair(simd, 6, ones, cells)];
        let (low, high) = (select::<S>(twos, low[1], low[0]), select::<S>(twos, high[1], high[0]));
        select::<S>(four & another_four, self.pair(simd, 8, ones, cells), select::<S>(four | another_four, high, low))
    }
}

impl Counts {
    /// The next state where the nine cells hold `total` live ones, or one more where `ones` is set.
    #[inline(always)]
    fn pair<S: Simd>(self, simd: S, total: u32, ones: Lanes<S>, cells: Lanes<S>) -> Lanes<S> {
        select::<S>(ones, self.outcome(simd, total + 1, cells), self.outcome(simd, total, cells))
    }

    #[inline(always)]
    fn outcome<S: Simd>(self, simd: S, total: u32, cells: Lanes<S>) -> Lanes<S> {
        let born = Lanes::<S>::splat(simd, u64::from(self.birth >> total & 1).wrapping_neg());
        let survives = Lanes::<S>::splat(simd, u64::from(self.survival << 1 >> total & 1).wrapping_neg());
        match total {
            0 => born,
            9 => survives,
            _ => select::<S>(cells, survives, born),
        }
    }
}
