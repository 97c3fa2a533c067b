//! Leaves of 16×16 cells, and stepping a square of four of them.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use super::table::mix;
use crate::rule::Rule;
use crate::rule::circuit::{Circuit, Gate, INPUTS, Style};

/// The even rows and then the odd ones, so that the rows next to one are in the same or an adjacent vector lane.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
pub struct Leaf([[u16; 8]; 2]);

impl Leaf {
    pub const EMPTY: Self = Self([[0; 8]; 2]);

    #[inline(always)]
    pub fn from_rows(mut row: impl FnMut(usize) -> u16) -> Self {
        Self(std::array::from_fn(|parity| std::array::from_fn(|i| row(2 * i + parity))))
    }

    /// The leftmost cell is the lowest bit.
    #[inline(always)]
    pub fn row(&self, y: usize) -> u16 {
        self.0[y % 2][y / 2]
    }

    /// The fraction of the cells that are live.
    pub fn density(&self) -> f32 {
        bytemuck::cast::<_, [u64; 4]>(self.0).iter().map(|word| word.count_ones()).sum::<u32>() as f32 / 256.0
    }

    #[inline(always)]
    pub fn hash(&self) -> u32 {
        let [a, b, c, d]: [u64; 4] = bytemuck::cast(self.0);
        (mix(mix(a, b), mix(c, d).rotate_left(32)) >> 32) as u32
    }

    /// The middle of a square of four leaves.
    #[inline(always)]
    pub fn centre([nw, ne, sw, se]: [&Self; 4]) -> Self {
        Self::from_rows(|y| {
            if y < 8 { nw.row(y + 8) >> 8 | ne.row(y + 8) << 8 } else { sw.row(y - 8) >> 8 | se.row(y - 8) << 8 }
        })
    }

    /// Joins four 8×8 blocks that have a byte for each row, in the order of a branch's children.
    pub fn from_blocks(blocks: [u64; 4]) -> Self {
        Self::from_rows(|y| u16::from_le_bytes([0, 1].map(|x| blocks[y / 8 * 2 + x].to_le_bytes()[y % 8])))
    }

    pub fn blocks(&self) -> [u64; 4] {
        std::array::from_fn(|i| {
            u64::from_le_bytes(std::array::from_fn(|y| self.row(i / 2 * 8 + y).to_le_bytes()[i % 2]))
        })
    }
}

pub struct LeafKernel {
    pub rule: Rule,
    pub vectors: Level,
    /// `None` for Life, which has compiled code.
    circuit: Option<Circuit>,
}

impl LeafKernel {
    pub fn new(rule: Rule, vectors: Level) -> Self {
        Self { rule, vectors, circuit: (rule != Rule::LIFE).then(|| Circuit::new(rule.phases()[0], Style::ThreeInput)) }
    }

    /// The middle of a square of four leaves, up to eight generations later.
    #[inline]
    pub fn advance(&self, leaves: [&Leaf; 4], generations: usize) -> Leaf {
        match &self.circuit {
            None => dispatch!(self.vectors, simd => advance(simd, leaves, generations, None)),
            Some(circuit) => dispatch!(self.vectors, simd => advance(simd, leaves, generations, Some(circuit))),
        }
    }
}

/// Each generation moves the cells up a row, which halves the lane shifts.
#[inline(always)]
fn advance<S: Simd>(simd: S, [nw, ne, sw, se]: [&Leaf; 4], generations: usize, circuit: Option<&Circuit>) -> Leaf {
    let mut rows = [[0u32; 16]; 2];
    for (parity, rows) in rows.iter_mut().enumerate() {
        for i in 0..8 {
            rows[i] = u32::from(nw.0[parity][i]) | u32::from(ne.0[parity][i]) << 16;
            rows[i + 8] = u32::from(sw.0[parity][i]) | u32::from(se.0[parity][i]) << 16;
        }
    }
    let (mut even, mut odd) = (u32x16::simd_from(simd, rows[0]), u32x16::simd_from(simd, rows[1]));
    let mut wires = Vec::new();
    for _ in 0..generations {
        let (next_even, next_odd) = (even.slide::<1>(even), odd.slide::<1>(odd));
        (even, odd) = match circuit {
            None => (life([even, odd, next_even]), life([odd, next_even, next_odd])),
            Some(circuit) => (
                evaluate(circuit, [even, odd, next_even], &mut wires),
                evaluate(circuit, [odd, next_even, next_odd], &mut wires),
            ),
        };
    }
    let rows = [*(even >> 8), *(odd >> 8)];
    if generations == 8 {
        return Leaf::from_rows(|y| rows[y % 2][y / 2] as u16);
    }
    Leaf::from_rows(|y| rows[(y + 8 - generations) % 2][(y + 8 - generations) / 2] as u16)
}

/// The two-input circuit of `rule::circuit`, written out so that it is compiled.
#[inline(always)]
fn life<S: Simd>([above, cells, below]: [u32x16<S>; 3]) -> u32x16<S> {
    let (up, down) = (add(above << 1, above >> 1, above), add(below << 1, below >> 1, below));
    let sides = (cells << 1 ^ cells >> 1, cells << 1 & cells >> 1);
    let (odd, carry) = add(up.0, down.0, sides.0);
    (up.1 ^ down.1 ^ sides.1 ^ carry) & ((up.1 | down.1) ^ (sides.1 | carry)) & (odd | cells)
}

#[inline(always)]
fn add<S: Simd>(a: u32x16<S>, b: u32x16<S>, c: u32x16<S>) -> (u32x16<S>, u32x16<S>) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

#[inline(always)]
fn evaluate<S: Simd>(circuit: &Circuit, rows: [u32x16<S>; 3], wires: &mut Vec<u32x16<S>>) -> u32x16<S> {
    wires.clear();
    wires.reserve(INPUTS + circuit.gates().len());
    for row in rows {
        wires.extend([row << 1, row, row >> 1]);
    }
    for gate in circuit.gates() {
        wires.push(match *gate {
            Gate::Not(a) => !wires[a],
            Gate::And(a, b) => wires[a] & wires[b],
            Gate::AndNot(a, b) => wires[a] & !wires[b],
            Gate::Or(a, b) => wires[a] | wires[b],
            Gate::Xor(a, b) => wires[a] ^ wires[b],
            Gate::Select(a, b, c) => wires[a] & wires[b] | !wires[a] & wires[c],
        });
    }
    wires[wires.len() - 1]
}
