//! Runs a circuit a gate at a time. Each gate is applied to many rows, which spreads the cost of dispatching on it.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch};

use super::sweep::{COLUMN_WORDS, Columns, STRIDE, Sweep};
use crate::rule::circuit::{Circuit, Gate, INPUTS};

/// Enough rows to hide the dispatch, with all live wires still in the first-level cache.
const ROWS: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Values([u64; ROWS * COLUMN_WORDS]);

thread_local!(static SLOTS: RefCell<Vec<Values>> = const { RefCell::new(Vec::new()) });

/// A circuit whose wires share as few slots as they can.
pub struct Interpreter {
    /// Each gate, with slots in place of its wires, and the slot that it sets.
    steps: Vec<(Gate, usize)>,
    slots: usize,
    vectors: Level,
}

impl Interpreter {
    pub fn new(circuit: &Circuit, vectors: Level) -> Self {
        let mut last_use = vec![0; INPUTS + circuit.gates().len()];
        for (index, gate) in circuit.gates().iter().enumerate() {
            gate.each_input(|wire| last_use[wire] = index);
        }
        // The wire in each slot.
        let mut slots: Vec<usize> = (0..INPUTS).collect();
        let steps = circuit.gates().iter().enumerate().map(|(index, gate)| {
            let gate = gate.rewired(|wire| slots.iter().position(|&held| held == wire).expect("a needed wire is kept"));
            let slot = slots.iter().position(|&held| last_use[held] < index).unwrap_or(slots.len());
            slots.resize(slots.len().max(slot + 1), 0);
            slots[slot] = INPUTS + index;
            (gate, slot)
        });
        Self { steps: steps.collect(), slots: slots.len(), vectors }
    }

    /// Writes `N` words of the output: as many rows as they fill.
    #[inline(always)]
    fn run<const N: usize>(&self, words: &mut [u64], columns: Columns, slots: &mut [Values]) {
        for (cell, slot) in slots[..INPUTS].iter_mut().enumerate() {
            let rows = words[columns.inputs[cell % 3] + cell / 3 * STRIDE..].chunks(STRIDE);
            for (values, row) in slot.0[..N].chunks_exact_mut(COLUMN_WORDS).zip(rows) {
                values.copy_from_slice(&row[..COLUMN_WORDS]);
            }
        }
        for &(gate, slot) in &self.steps {
            let values: [u64; N] = match gate {
                Gate::Not(a) => apply(slots, [a, a, a], |a, _, _| !a),
                Gate::And(a, b) => apply(slots, [a, b, b], |a, b, _| a & b),
                Gate::AndNot(a, b) => apply(slots, [a, b, b], |a, b, _| a & !b),
                Gate::Or(a, b) => apply(slots, [a, b, b], |a, b, _| a | b),
                Gate::Xor(a, b) => apply(slots, [a, b, b], |a, b, _| a ^ b),
                Gate::Select(a, b, c) => apply(slots, [a, b, c], |a, b, c| a & b | !a & c),
            };
            slots[slot].0[..N].copy_from_slice(&values);
        }
        let output = &slots[self.steps.last().map_or(0, |&(_, slot)| slot)].0[..N];
        for (values, row) in output.chunks_exact(COLUMN_WORDS).zip(words[columns.output..].chunks_mut(STRIDE)) {
            row[..COLUMN_WORDS].copy_from_slice(values);
        }
    }
}

impl Sweep for Interpreter {
    fn is_compiled(&self) -> bool {
        false
    }

    fn sweep(&self, words: &mut [u64], columns: Columns, rows: usize) {
        SLOTS.with_borrow_mut(|slots| {
            slots.resize(slots.len().max(self.slots), Values([0; ROWS * COLUMN_WORDS]));
            let mut done = 0;
            while done < rows {
                let words = &mut words[done * STRIDE..];
                let batch = [ROWS, 4].into_iter().find(|&batch| batch <= rows - done).unwrap_or(2);
                dispatch!(self.vectors, _ => match batch {
                    ROWS => self.run::<{ ROWS * COLUMN_WORDS }>(words, columns, slots),
                    4 => self.run::<{ 4 * COLUMN_WORDS }>(words, columns, slots),
                    _ => self.run::<{ 2 * COLUMN_WORDS }>(words, columns, slots),
                });
                done += batch;
            }
        });
    }
}

#[inline(always)]
fn apply<const N: usize>(slots: &[Values], [a, b, c]: [usize; 3], gate: impl Fn(u64, u64, u64) -> u64) -> [u64; N] {
    let (a, b, c) = (&slots[a].0, &slots[b].0, &slots[c].0);
    let mut out = [0; N];
    for (i, word) in out.iter_mut().enumerate() {
        *word = gate(a[i], b[i], c[i]);
    }
    out
}
