//! A generation of interleaved rows whose cells have further planes of states.
//!
//! The live plane goes from one buffer to another, and the others change in place. For most rules, the two-state circuit
//! first says which cells would live, and then `ageing.rs` moves each to its next state. The best-known rules have code of
//! their own that does both at once.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x32, u64x4};

use super::ageing::{Ageing, Cells, Few, History, Many};
use super::interleaved::LANES;
use super::lanes::{self, Lanes, load};
use super::logic::{self, Fixed, Life, Logic, StarWars};
use super::scratch::{LEAD, ROW_WORDS, Row};
use crate::rule::circuit::program::{Columns, Program, STRIDE};
use crate::rule::{Counts, Family, Rule, Table};

type BriansBrain = Fixed<0b100, 0>;

enum Method {
    Counts(Counts),
    Program(Arc<Program>),
}

pub struct StateKernel {
    family: Family,
    /// For even generations and for odd ones.
    methods: [Method; 2],
    counts: Option<Counts>,
    vectors: Level,
}

/// An even number of rows to step. Each slice starts at the first of them, unless it says otherwise.
pub struct Stripe<'a> {
    pub count: usize,
    /// Both buffers of the live plane, with at least one row to spare after each. See [`fill_sides`].
    pub live: &'a mut [Row],
    /// Where the first row is in the old buffer, and in the new one.
    pub old: usize,
    pub new: usize,
    /// The upper planes, which are `plane_rows` apart.
    pub upper: &'a mut [Row],
    pub plane_rows: usize,
    /// The cells that are on the board, unless all are.
    pub room: Option<&'a [Row]>,
    /// See [`Ageing::next`].
    pub danger: Option<&'a [Row]>,
}

impl StateKernel {
    pub fn new(rule: Rule, vectors: Level) -> Self {
        // The code for any B/S rule is slower than a rule's own machine code, unless its vectors are wider.
        let is_wide = dispatch!(vectors, simd => lanes::count(simd)) > LANES;
        let method = |table: Table| match table.counts() {
            Some(counts) if is_wide || !Program::of(table, vectors).is_compiled() => Method::Counts(counts),
            _ => Method::Program(Program::of(table, vectors)),
        };
        let counts = rule.family().table().and_then(Table::counts);
        Self { family: rule.family(), methods: rule.phases().map(method), counts, vectors }
    }

    pub fn step(&self, mut stripe: Stripe<'_>, odd: bool) {
        self.step_cells(&mut stripe, odd);
        dispatch!(self.vectors, simd => fill_sides(simd, &mut stripe.live[stripe.new..][..=stripe.count]));
    }

    /// Leaves it to the caller to put the new rows' neighbours at their sides.
    pub fn step_cells(&self, rows: &mut Stripe<'_>, odd: bool) {
        let vectors = self.vectors;
        let own_code = self.counts.filter(|_| rows.room.is_none() && rows.danger.is_none());
        match (own_code, self.family) {
            (Some(Counts::LIFE), Family::Binary(_)) => dispatch!(vectors, simd => rows.fused::<_, 0>(simd, Life, Few)),
            (Some(Counts::LIFE), Family::History(_)) => dispatch!(vectors, simd => rows.fused(simd, Life, History)),
            (Some(BriansBrain::COUNTS), Family::Generations { states: 3, .. }) => {
                dispatch!(vectors, simd => rows.fused::<_, 1>(simd, BriansBrain {}, Few));
            }
            (Some(StarWars::COUNTS), Family::Generations { states: 4, .. }) => {
                dispatch!(vectors, simd => rows.fused::<_, 2>(simd, StarWars, Few));
            }
            _ => {
                self.apply_table(rows, odd);
                self.age(rows);
            }
        }
    }

    /// Fills the new buffer with the cells that would live.
    fn apply_table(&self, stripe: &mut Stripe<'_>, odd: bool) {
        match &self.methods[usize::from(odd)] {
            Method::Counts(counts) => dispatch!(self.vectors, simd => stripe.fused::<_, 0>(simd, *counts, Few)),
            Method::Program(program) => {
                for at in (LEAD..LEAD + ROW_WORDS).step_by(LANES) {
                    let inputs = [at - LANES, at, at + LANES].map(|at| (stripe.old - 1) * STRIDE + at);
                    program.sweep(
                        stripe.live.as_flattened_mut(),
                        Columns { inputs, output: stripe.new * STRIDE + at },
                        stripe.count,
                    );
                }
            }
        }
        if let Some(room) = stripe.room {
            let lives = stripe.live[stripe.new..][..stripe.count].iter_mut().zip(room);
            dispatch!(self.vectors, _ => lives.for_each(|(lives, room)| (LEAD..STRIDE).for_each(|at| lives[at] &= room[at])));
        }
    }

    fn age(&self, stripe: &mut Stripe<'_>) {
        let (many, vectors) = (Many { last: self.family.states() - 2 }, self.vectors);
        match many.last {
            _ if matches!(self.family, Family::History(_)) => dispatch!(vectors, simd => stripe.age(simd, History)),
            0 => {}
            1 => dispatch!(vectors, simd => stripe.age::<_, 1>(simd, Few)),
            2 => dispatch!(vectors, simd => stripe.age::<_, 2>(simd, Few)),
            3 => dispatch!(vectors, simd => stripe.age::<_, 2>(simd, many)),
            4..8 => dispatch!(vectors, simd => stripe.age::<_, 3>(simd, many)),
            8..16 => dispatch!(vectors, simd => stripe.age::<_, 4>(simd, many)),
            16..32 => dispatch!(vectors, simd => stripe.age::<_, 5>(simd, many)),
            32..64 => dispatch!(vectors, simd => stripe.age::<_, 6>(simd, many)),
            64..128 => dispatch!(vectors, simd => stripe.age::<_, 7>(simd, many)),
            _ => dispatch!(vectors, simd => stripe.age::<_, 8>(simd, many)),
        }
    }
}

impl Stripe<'_> {
    /// The old buffer from the row above the first, the new rows, and those of each upper plane.
    #[inline(always)]
    fn split<const UPPER: usize>(&mut self) -> (&[Row], &mut [Row], [&mut [Row]; UPPER]) {
        let (count, mut planes) = (self.count, self.upper.chunks_mut(self.plane_rows));
        let ranges = [self.old - 1..self.old + count + 2, self.new..self.new + count];
        let [old, new] = self.live.get_disjoint_mut(ranges).expect("the buffers are apart");
        (old, new, std::array::from_fn(|_| &mut planes.next().expect("the rule has this plane")[..count]))
    }

    #[inline(always)]
    fn age<S: Simd, const UPPER: usize>(&mut self, simd: S, ageing: impl Ageing<UPPER>) {
        let (danger, none) = (self.danger, [0; STRIDE]);
        let (old, new, mut upper) = self.split::<UPPER>();
        for (y, (old, new)) in old[1..].iter().zip(new).enumerate() {
            let danger = danger.map_or(&none, |danger| &danger[y]);
            for at in (LEAD..STRIDE).step_by(Lanes::<S>::LEN) {
                let inputs = [load(simd, &old[at..]), load(simd, &new[at..]), load(simd, &danger[at..])];
                settle(simd, ageing, inputs, new, &mut upper, (y, at));
            }
        }
    }

    /// Goes down each column of vectors, two rows at a time, as `logic::sweep_column` does.
    #[inline(always)]
    fn fused<S: Simd, const UPPER: usize>(&mut self, simd: S, logic: impl Logic, ageing: impl Ageing<UPPER>) {
        let ((old, new, mut upper), none) = (self.split::<UPPER>(), Lanes::<S>::splat(simd, 0));
        // The limit changes nothing, but lets the compiler drop its bounds checks.
        for at in (LEAD..STRIDE).step_by(Lanes::<S>::LEN).map(|at| at.min(STRIDE - Lanes::<S>::LEN)) {
            let Some((first, pairs)) = old.as_flattened()[at - LANES..].as_chunks().0.split_first() else { return };
            let [mut above, mut high] = two_rows(simd, first);
            for (pair, (old, new)) in pairs.iter().zip(new.as_chunks_mut::<2>().0).enumerate() {
                let [low, below] = two_rows(simd, old);
                let lives = logic.next_two(simd, [above, high, low, below]);
                settle(simd, ageing, [high.cells, lives[0], none], &mut new[0], &mut upper, (2 * pair, at));
                settle(simd, ageing, [low.cells, lives[1], none], &mut new[1], &mut upper, (2 * pair + 1, at));
                (above, high) = (low, below);
            }
        }
    }
}

/// Writes the next states of the vector at word `at` of row `y`.
#[inline(always)]
fn settle<S: Simd, const UPPER: usize>(
    simd: S,
    ageing: impl Ageing<UPPER>,
    [live, lives, danger]: [Lanes<S>; 3],
    new: &mut Row,
    upper: &mut [&mut [Row]; UPPER],
    (y, at): (usize, usize),
) {
    let mut cells = Cells { live, upper: [live; UPPER] };
    for (cells, rows) in cells.upper.iter_mut().zip(&*upper) {
        *cells = load(simd, &rows[y][at..]);
    }
    let cells = ageing.next(simd, cells, lives, danger);
    cells.live.store_slice(&mut new[at..][..Lanes::<S>::LEN]);
    for (cells, rows) in cells.upper.iter().zip(upper) {
        cells.store_slice(&mut rows[y][at..][..Lanes::<S>::LEN]);
    }
}

/// `words` starts at the first row's west neighbours.
#[inline(always)]
fn two_rows<S: Simd>(simd: S, words: &[u64; 2 * STRIDE]) -> [logic::Row<S>; 2] {
    let (upper, lower) = words.split_at(STRIDE);
    [
        logic::Row::new(simd, [load(simd, upper), load(simd, &upper[LANES..]), load(simd, &upper[2 * LANES..])]),
        logic::Row::new(simd, [load(simd, lower), load(simd, &lower[LANES..]), load(simd, &lower[2 * LANES..])]),
    ]
}

/// For each row but the last, puts the west neighbours of its first vector at the end of its lead, and the east
/// neighbours of its last at the start of the next row's. The byte that wraps round moves by a bit.
#[inline(always)]
pub fn fill_sides<S: Simd>(simd: S, rows: &mut [Row]) {
    for y in 0..rows.len() - 1 {
        let first = u64x4::from_slice(simd, &rows[y][LEAD..][..LANES]);
        let last = u64x4::from_slice(simd, &rows[y][STRIDE - LANES..]);
        (last << 1)
            .bitcast::<u8x32<S>>()
            .slide::<31>(last.bitcast::<u8x32<S>>())
            .bitcast::<u64x4<S>>()
            .store_slice(&mut rows[y][LANES..LEAD]);
        first
            .bitcast::<u8x32<S>>()
            .slide::<1>((first >> 1).bitcast::<u8x32<S>>())
            .bitcast::<u64x4<S>>()
            .store_slice(&mut rows[y + 1][..LANES]);
    }
}
