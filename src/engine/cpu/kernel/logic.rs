//! B/S rules on vectors of cells, written out so that they are compiled with the program.

use fearless_simd::{Simd, prelude::*};

use super::lanes::{Lanes, full_adder, has_ternary, select, ternary};
use super::scratch;
use crate::rule::Counts;
use crate::rule::circuit::life;

/// A vector of cells, with the sum of each and its west and east neighbours, as (ones, twos).
#[derive(Clone, Copy)]
pub struct Row<S: Simd> {
    pub cells: Lanes<S>,
    sum: (Lanes<S>, Lanes<S>),
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    pub fn new(simd: S, [west, cells, east]: [Lanes<S>; 3]) -> Self {
        Self { cells, sum: full_adder(simd, west, east, cells) }
    }

    /// The same row, with its lanes in another order.
    #[inline(always)]
    pub fn rearranged(self, order: impl Fn(Lanes<S>) -> Lanes<S>) -> Self {
        Self { cells: order(self.cells), sum: (order(self.sum.0), order(self.sum.1)) }
    }
}

/// One generation of a column of vectors, two rows at a time, so that each row's sum stays in registers for its three
/// uses. `load` gives a row's west neighbours, cells and east neighbours. The result goes at word `output`.
#[inline(always)]
pub fn sweep_column<S: Simd>(
    simd: S,
    logic: impl Logic,
    rows: &mut [scratch::Row],
    output: usize,
    load: impl Fn(&scratch::Row) -> [Lanes<S>; 3],
) {
    let Some((mut written, rest)) = rows.as_chunks_mut::<2>().0.split_first_mut() else { return };
    let (mut above, mut upper) = (Row::new(simd, load(&written[0])), Row::new(simd, load(&written[1])));
    for pair in rest {
        let (lower, below) = (Row::new(simd, load(&pair[0])), Row::new(simd, load(&pair[1])));
        let [first, second] = logic.next_two(simd, [above, upper, lower, below]);
        first.store_slice(&mut written[0][output..][..Lanes::<S>::LEN]);
        second.store_slice(&mut written[1][output..][..Lanes::<S>::LEN]);
        (written, above, upper) = (pair, lower, below);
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
    /// The next states of the middle two rows.
    fn next_two<S: Simd>(self, simd: S, rows: [Row<S>; 4]) -> [Lanes<S>; 2];
}

#[derive(Clone, Copy)]
pub struct Life;

impl Life {
    /// The three-input circuit of `rule::circuit`.
    #[inline(always)]
    fn next<S: Simd>(simd: S, rows: [Row<S>; 3]) -> Lanes<S> {
        let ([one, two, another_two, four], cells) = (sum_rows(simd, rows), rows[1].cells);
        let first = ternary::<S, 0xca>(simd, [one, four, cells], select::<S>(one, four, cells));
        let second = ternary::<S, 0xbc>(simd, [two, another_two, four], (two ^ another_two) | (two & four));
        ternary::<S, 0x42>(simd, [second, one, first], (one ^ first) & (second ^ first))
    }
}

impl Logic for Life {
    #[inline(always)]
    fn next_two<S: Simd>(self, simd: S, [above, upper, lower, below]: [Row<S>; 4]) -> [Lanes<S>; 2] {
        if has_ternary::<S>() {
            return [Self::next(simd, [above, upper, lower]), Self::next(simd, [upper, lower, below])];
        }
        life::two_rows([above.sum, upper.sum, lower.sum, below.sum], [upper.cells, lower.cells])
    }
}

/// Star Wars' two-state rule, B2/S345, in fewer gates than the compiler finds.
#[derive(Clone, Copy)]
pub struct StarWars;

impl StarWars {
    pub const COUNTS: Counts = Counts { birth: 0b100, survival: 0b11_1000 };

    /// The first three describe the middle rows, as `life::middle_rows` does.
    #[inline(always)]
    fn with_row<S: Simd>([ones, odd_twos, one_or_two]: [Lanes<S>; 3], row: Row<S>, cells: Lanes<S>) -> Lanes<S> {
        let (is_odd, carry, differ) = (ones ^ row.sum.0, ones & row.sum.0, odd_twos ^ row.sum.1);
        let (twos, fours) = (differ ^ carry, one_or_two ^ differ & (odd_twos ^ carry));
        // A dead cell needs a total of 2, and a live one a total of 4, 5 or 6.
        (cells | twos) & !(twos & is_odd) & !(cells ^ fours)
    }
}

impl Logic for StarWars {
    #[inline(always)]
    fn next_two<S: Simd>(self, simd: S, rows @ [above, upper, lower, below]: [Row<S>; 4]) -> [Lanes<S>; 2] {
        if has_ternary::<S>() {
            return Self::COUNTS.next_two(simd, rows);
        }
        let middle = life::middle_rows(upper.sum, lower.sum);
        [Self::with_row(middle, above, upper.cells), Self::with_row(middle, below, lower.cells)]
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
    fn next_two<S: Simd>(self, simd: S, rows: [Row<S>; 4]) -> [Lanes<S>; 2] {
        Self::COUNTS.next_two(simd, rows)
    }
}

impl Logic for Counts {
    #[inline(always)]
    fn next_two<S: Simd>(self, simd: S, [above, upper, lower, below]: [Row<S>; 4]) -> [Lanes<S>; 2] {
        // The rows that both have come first, so that the compiler shares the gates that add them.
        [self.next(simd, [upper, lower, above], upper.cells), self.next(simd, [upper, lower, below], lower.cells)]
    }
}

impl Counts {
    /// Any B/S rule: the count picks among ten outcomes.
    #[inline(always)]
    fn next<S: Simd>(self, simd: S, rows: [Row<S>; 3], cells: Lanes<S>) -> Lanes<S> {
        let [ones, two, another_two, four] = sum_rows(simd, rows);
        let (twos, another_four) = (two ^ another_two, two & another_two);
        let low = [self.pair(simd, 0, ones, cells), self.pair(simd, 2, ones, cells)];
        let high = [self.pair(simd, 4, ones, cells), self.pair(simd, 6, ones, cells)];
        let (low, high) = (select::<S>(twos, low[1], low[0]), select::<S>(twos, high[1], high[0]));
        select::<S>(four & another_four, self.pair(simd, 8, ones, cells), select::<S>(four | another_four, high, low))
    }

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
