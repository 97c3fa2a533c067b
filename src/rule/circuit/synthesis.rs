//! Finds a small circuit for any table.
//!
//! A function is split on one wire after another, as in a decision diagram. Each part need only be right on the
//! neighbourhoods that reach it, so a wire made earlier can often stand in for it. The order of the splits decides the
//! size, so several are tried.

use super::gates::{CELL, Circuit, Gate, INPUTS, Wire};
use crate::rule::Table;

/// Finishes `start`, in which `count` is a number of live cells in binary, as a circuit for `table`.
/// It tries at most `attempts` orders.
pub fn complete(start: &Circuit, count: &[Wire], table: Table, attempts: usize) -> Circuit {
    let mut orders: Vec<Vec<Wire>> = Vec::new();
    let (mut totalistic, from_highest) = ([count, &[CELL]].concat(), Vec::from_iter(count.iter().rev().copied()));
    if decide(start, &totalistic, table) {
        permutations(&mut totalistic, 0, &mut orders);
    } else {
        for ring in
            [[0, 1, 2, 3, 5, 6, 7, 8], [0, 1, 2, 5, 8, 7, 6, 3], [1, 3, 5, 7, 0, 2, 6, 8], [0, 2, 6, 8, 1, 3, 5, 7]]
        {
            for first in [&[CELL][..], &[], &[count[0], CELL], &[&from_highest[..], &[CELL]].concat()] {
                orders.push([first, &ring, &[CELL]].concat());
            }
        }
    }
    let cost = |circuit: &Circuit| -> usize {
        circuit.gates().iter().map(|gate| if matches!(gate, Gate::Select(..)) { 2 } else { 1 }).sum()
    };
    let attempts = orders.iter().take(attempts).map(|order| {
        let mut circuit = start.clone();
        let output = realise(&mut circuit, table, !table, order);
        circuit.ending_at(output)
    });
    attempts.min_by_key(cost).expect("there is always an order to try")
}

/// Whether these wires alone decide the table.
fn decide(circuit: &Circuit, wires: &[Wire], table: Table) -> bool {
    let mut outcomes = vec![None; 1 << wires.len()];
    (0..512).all(|cells| {
        let case = wires.iter().fold(0, |case, &wire| 2 * case + usize::from(circuit.values[wire].get(cells)));
        *outcomes[case].get_or_insert(table.get(cells)) == table.get(cells)
    })
}

fn permutations(items: &mut [Wire], fixed: usize, all: &mut Vec<Vec<Wire>>) {
    if fixed == items.len() {
        all.push(items.to_vec());
    }
    for index in fixed..items.len() {
        items.swap(fixed, index);
        permutations(items, fixed + 1, all);
        items.swap(fixed, index);
    }
}

/// A wire that is set wherever `on` is, and clear wherever `off` is.
fn realise(circuit: &mut Circuit, on: Table, off: Table, order: &[Wire]) -> Wire {
    if let Some(wire) = existing(circuit, on, off) {
        return wire;
    }
    if let Some(gate) = one_gate(circuit, on, off) {
        return circuit.add(gate);
    }
    // The wires of an order together decide the table, so one of the cases above ends the recursion.
    let (split, rest) = (order[0], &order[1..]);
    let set = circuit.values[split];
    let (on_set, off_set, on_clear, off_clear) = (on & set, off & set, on & !set, off & !set);
    let never = |table: Table| table == Table::NEVER;
    let gate = if never(on_set | off_set) || never(on_clear | off_clear) {
        return realise(circuit, on, off, rest);
    } else if never(on_clear) {
        Gate::And(split, realise(circuit, on_set, off_set, rest))
    } else if never(on_set) {
        Gate::AndNot(realise(circuit, on_clear, off_clear, rest), split)
    } else if never(off_set) {
        Gate::Or(split, realise(circuit, on_clear, off_clear, rest))
    } else if never(off_clear) {
        let excluded = Gate::AndNot(split, realise(circuit, on_set, off_set, rest));
        Gate::Not(circuit.add(excluded))
    } else {
        let when_set = realise(circuit, on_set, off_set, rest);
        let when_clear = realise(circuit, on_clear, off_clear, rest);
        if let Some(wire) = existing(circuit, on, off) {
            return wire;
        }
        one_gate(circuit, on, off).unwrap_or(Gate::Select(split, when_set, when_clear))
    };
    circuit.add(gate)
}

fn existing(circuit: &Circuit, on: Table, off: Table) -> Option<Wire> {
    circuit.values.iter().position(|value| value.fits(&on, &off))
}

/// A gate of up to two inputs that does the job with the wires already there.
fn one_gate(circuit: &Circuit, on: Table, off: Table) -> Option<Gate> {
    let value = &circuit.values;
    let avoiding = |cases: Table, invert: bool| -> Vec<Wire> {
        (0..value.len()).filter(|&s| cases & if invert { !value[s] } else { value[s] } == Table::NEVER).collect()
    };
    let (covers_on, misses_on, misses_off) = (avoiding(on, true), avoiding(on, false), avoiding(off, false));
    let pair = |left: &[Wire], right: &[Wire], combine: fn(Table, Table) -> Table| {
        left.iter().find_map(|&a| right.iter().find(|&&b| combine(value[a], value[b]).fits(&on, &off)).map(|&b| (a, b)))
    };
    // Any wire could be an input of an Xor. To keep the search short, one input must be a cell or a recent wire.
    let all: Vec<Wire> = (0..value.len()).collect();
    let few = [&all[..INPUTS], &all[all.len() - 6..]].concat();
    (pair(&covers_on, &covers_on, |a, b| a & b).map(|(a, b)| Gate::And(a, b)))
        .or_else(|| pair(&covers_on, &misses_on, |a, b| a & !b).map(|(a, b)| Gate::AndNot(a, b)))
        .or_else(|| pair(&misses_off, &misses_off, |a, b| a | b).map(|(a, b)| Gate::Or(a, b)))
        .or_else(|| pair(&few, &all, |a, b| a ^ b).map(|(a, b)| Gate::Xor(a, b)))
        .or_else(|| existing(circuit, off, on).map(Gate::Not))
}
