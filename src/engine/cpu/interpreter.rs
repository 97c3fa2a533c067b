//! Runs any circuit on a scratch block, for the rules that are not B/S.
//!
//! Each gate is applied to several rows at once, which spreads the cost of dispatching on the gate.

use super::buffer::PITCH;
use super::tile::{LEAD, Scratch};
use crate::rule::Table;
use crate::rule::circuit::{Circuit, Gate, INPUTS, Style};

/// Enough rows to hide the dispatch, with all live wires still in the first-level cache.
const ROWS: usize = 4;
const WORDS: usize = ROWS * PITCH;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Wire([u64; WORDS]);

/// A circuit whose signals share as few wires as they can.
pub struct Program {
    /// Each gate, with wires in place of its signals, and the wire that it sets.
    steps: Vec<(Gate, usize)>,
    wires: usize,
}

impl Program {
    pub fn new(table: Table) -> Self {
        let circuit = Circuit::new(table, Style::ThreeInput);
        let mut last_use = vec![0; INPUTS + circuit.gates().len()];
        for (index, gate) in circuit.gates().iter().enumerate() {
            gate.rewired(|signal| {
                last_use[signal] = index;
                signal
            });
        }
        // The signal on each wire.
        let mut wires: Vec<usize> = (0..INPUTS).collect();
        let steps = circuit.gates().iter().enumerate().map(|(index, gate)| {
            let wire_of = |signal| wires.iter().position(|&held| held == signal).expect("a needed signal is kept");
            let gate = gate.rewired(wire_of);
            let wire = wires.iter().position(|&held| last_use[held] < index).unwrap_or(wires.len());
            wires.resize(wires.len().max(wire + 1), 0);
            wires[wire] = INPUTS + index;
            (gate, wire)
        });
        Self { steps: steps.collect(), wires: wires.len() }
    }

    pub fn wires(&self) -> Vec<Wire> {
        vec![Wire([0; WORDS]); self.wires]
    }

    /// Advances some rows by a generation.
    #[inline(always)]
    pub fn sweep(&self, scratch: &mut Scratch, rows: std::ops::Range<usize>, wires: &mut [Wire]) {
        for first in (rows.start..rows.end - 2).step_by(ROWS) {
            for (row, wires) in wires[..INPUTS].as_chunks_mut().0.iter_mut().enumerate() {
                let [west, centre, east] = wires;
                let words = &scratch.0[LEAD + (first + row) * PITCH - 1..][..=WORDS];
                for i in 0..WORDS {
                    let (before, word) = (words[i], words[i + 1]);
                    (west.0[i], centre.0[i], east.0[i]) = (word << 2 | before >> 62, word << 1 | before >> 63, word);
                }
            }
            for &(gate, wire) in &self.steps {
                wires[wire] = match gate {
                    Gate::Not(a) => apply(wires, [a, a, a], |a, _, _| !a),
                    Gate::And(a, b) => apply(wires, [a, b, b], |a, b, _| a & b),
                    Gate::AndNot(a, b) => apply(wires, [a, b, b], |a, b, _| a & !b),
                    Gate::Or(a, b) => apply(wires, [a, b, b], |a, b, _| a | b),
                    Gate::Xor(a, b) => apply(wires, [a, b, b], |a, b, _| a ^ b),
                    Gate::Select(a, b, c) => apply(wires, [a, b, c], |a, b, c| a & b | !a & c),
                };
            }
            let output = self.steps.last().map_or(0, |&(_, wire)| wire);
            scratch.0[LEAD + first * PITCH..][..WORDS].copy_from_slice(&wires[output].0);
        }
    }
}

#[inline(always)]
fn apply(wires: &[Wire], [a, b, c]: [usize; 3], gate: impl Fn(u64, u64, u64) -> u64) -> Wire {
    let (a, b, c) = (&wires[a].0, &wires[b].0, &wires[c].0);
    let mut out = Wire([0; WORDS]);
    for (i, word) in out.0.iter_mut().enumerate() {
        *word = gate(a[i], b[i], c[i]);
    }
    out
}
