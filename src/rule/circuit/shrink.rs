//! Makes a circuit of two-input gates smaller, by a random walk among the circuits that do the same.
//!
//! Each move picks a gate, finds the neighbourhoods on which its output matters, and makes that output in another way
//! from the other wires, with up to two new gates. Gates that nothing needs any longer drop out. Most moves leave the
//! size as it was, but they lead to ones that save gates. The walk is seeded, so a rule always gets the same circuit.

use rand::{RngExt, SeedableRng, rngs::SmallRng};

use super::gates::{Circuit, Gate, INPUTS, Wire};
use crate::rule::Table;

/// The number of moves, times the gates in the circuit at each. It takes some tens of milliseconds.
const EFFORT: usize = 300_000;

/// A fair circuit, in a few milliseconds.
pub fn quick(table: Table) -> Circuit {
    let draft = Circuit::drafts(table, 4).next().expect("every table has a draft");
    walk(draft, EFFORT / 16, &mut SmallRng::seed_from_u64(1))
}

/// Walks a little way from each draft, and then on from the best.
pub fn smallest(table: Table) -> Circuit {
    let mut random = SmallRng::seed_from_u64(1);
    let best = Circuit::drafts(table, usize::MAX).map(|draft| walk(draft, EFFORT / 4, &mut random)).min_by_key(cost);
    walk(best.expect("every table has a draft"), EFFORT / 2, &mut random)
}

fn walk(mut circuit: Circuit, mut effort: usize, random: &mut SmallRng) -> Circuit {
    let mut best = circuit.clone();
    let (mut least, mut present) = (cost(&best), cost(&best));
    while let Some(left) = effort.checked_sub(circuit.values.len()) {
        effort = left;
        let wire = random.random_range(INPUTS..circuit.values.len());
        let Some((next_cost, next)) = remade(&circuit, wire, random).map(|next| (cost(&next), next)) else { continue };
        // Now and then a move may add a gate, which is the way out of a dead end.
        if next_cost <= present || next_cost <= least + 9 && random.random_ratio(1, 4) {
            (present, circuit) = (next_cost, next);
        }
        if present < least {
            (least, best) = (present, circuit.clone());
        }
    }
    best
}

/// A gate that reads only one row costs less, since a program steps two rows at once and they share most such gates.
fn cost(circuit: &Circuit) -> usize {
    let mut rows: Vec<u8> = (0..INPUTS).map(|cell| 1 << (cell / 3)).collect();
    for gate in circuit.gates() {
        let mut read = 0;
        gate.each_input(|wire| read |= rows[wire]);
        rows.push(read);
    }
    rows[INPUTS..].iter().map(|rows| if rows.is_power_of_two() { 2 } else { 3 }).sum()
}

/// A wire that is wanted: it must be set on the neighbourhoods `on`, and clear on `off`.
#[derive(Clone, Copy)]
struct Need {
    on: Table,
    off: Table,
}

/// A gate with one input chosen. It takes the other input, and gives the gate.
type Join = fn(Wire, Wire) -> Gate;

impl Need {
    /// Each gate that could meet the need with `value` as one input, and what is then needed of the other.
    fn splits(self, value: Table) -> impl Iterator<Item = (Join, Self)> {
        let Self { on, off } = self;
        let (covers, misses) = (value.fits(&on, &Table::NEVER), value.fits(&Table::NEVER, &on));
        let splits: [(bool, Join); 5] = [
            (covers, Gate::And),
            (covers, Gate::AndNot),
            (misses, |known, other| Gate::AndNot(other, known)),
            (value.fits(&Table::NEVER, &off), Gate::Or),
            (true, Gate::Xor),
        ];
        splits.into_iter().enumerate().filter(|(_, (works, _))| *works).map(move |(kind, (_, join))| {
            let (on, off) = match kind {
                0 => (on, off & value),
                1 => (off & value, on),
                2 => (on, off & !value),
                3 => (on & !value, off),
                _ => (on & !value | off & value, on & value | off & !value),
            };
            (join, Self { on, off })
        })
    }

    /// The first of `usable` that meets the need.
    fn met_by(&self, circuit: &Circuit, usable: &[Wire]) -> Option<Wire> {
        usable.iter().copied().find(|&wire| circuit.values[wire].fits(&self.on, &self.off))
    }

    /// The first gate on two of `usable` that meets the need, other than `unwanted`.
    fn met_by_gate(self, circuit: &Circuit, usable: &[Wire], unwanted: Gate) -> Option<Gate> {
        usable.iter().enumerate().find_map(|(index, &known)| {
            let gates = self
                .splits(circuit.values[known])
                .filter_map(|(join, rest)| Some(join(known, rest.met_by(circuit, &usable[index + 1..])?)));
            gates.into_iter().find(|&gate| gate != unwanted && swapped(gate) != unwanted)
        })
    }
}

fn swapped(gate: Gate) -> Gate {
    match gate {
        Gate::And(a, b) => Gate::And(b, a),
        Gate::Or(a, b) => Gate::Or(b, a),
        Gate::Xor(a, b) => Gate::Xor(b, a),
        other => other,
    }
}

/// What is needed of a wire, and the wires that do not depend on it.
fn need_of(circuit: &Circuit, wire: Wire) -> (Need, Vec<Wire>) {
    let (mut flipped, mut depends) = (circuit.values.clone(), vec![false; circuit.values.len()]);
    (flipped[wire], depends[wire]) = (!flipped[wire], true);
    for (later, gate) in (INPUTS..).zip(circuit.gates()).skip(wire + 1 - INPUTS) {
        gate.each_input(|input| depends[later] |= depends[input]);
        if depends[later] {
            flipped[later] = gate.output(&flipped);
        }
    }
    let (matters, value) = (flipped[circuit.output()] ^ circuit.values[circuit.output()], circuit.values[wire]);
    (Need { on: matters & value, off: matters & !value }, (0..depends.len()).filter(|&wire| !depends[wire]).collect())
}

/// The circuit with `wire` made in another way, if one is found.
fn remade(circuit: &Circuit, wire: Wire, random: &mut SmallRng) -> Option<Circuit> {
    let (need, mut usable) = need_of(circuit, wire);
    rand::seq::SliceRandom::shuffle(&mut usable[..], random);
    let (mut longer, old) = (circuit.clone(), circuit.gates()[wire - INPUTS]);
    let new = if let Some(other) = need.met_by(circuit, &usable) {
        other
    } else if let Some(gate) = need.met_by_gate(circuit, &usable, old) {
        longer.add(gate)
    } else {
        // A wire that is near the gate is the likeliest to be of use.
        let mut near = Vec::new();
        old.each_input(|input| near.push(input));
        for input in near.clone().into_iter().filter(|&input| input >= INPUTS) {
            circuit.gates()[input - INPUTS].each_input(|input| near.push(input));
        }
        let known = near[random.random_range(0..near.len())];
        let mut splits = need.splits(circuit.values[known]);
        let (join, inner) = splits.find_map(|(join, rest)| Some((join, rest.met_by_gate(circuit, &usable, old)?)))?;
        let inner = longer.add(inner);
        longer.add(join(known, inner))
    };
    Some(longer.redirected(circuit.output(), |other| if other == wire { new } else { other }))
}
